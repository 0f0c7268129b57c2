#pragma once

#include "graph/groups.h"

#include <normprod/model/factor_graph.h>

#include <cstddef>
#include <vector>

namespace normprod::graph {

struct Elimination {
  /// The best states of the variables that were left free.
  Evidence best;
  /// In table entries.
  std::size_t work = 0;
};

/// Minimises the energy over a few variables, with the others as in `labeling`. Where its tables
/// would grow large, it holds some of those few fixed too. `factors` lists each variable's.
Elimination eliminate(const FactorGraph& model, const Groups<int>& factors, std::vector<int> patch,
                      const Labeling& labeling);

}  // namespace normprod::graph
