#pragma once

#include "graph/messages/schedule.h"
#include "graph/rounding/random.h"

#include <normprod/model/factor_graph.h>

#include <cstddef>

namespace normprod::graph {

/// Finds the best states for a whole patch of variables, with the rest held fixed, by variable
/// elimination. It gets past the hard constraints and strong couplings that freeze single
/// variables.
class PatchSearch {
 public:
  /// `model` must outlive this. It may gain factors, which are ignored.
  explicit PatchSearch(const FactorGraph& model);

  /// Solves patches at random places: enough to cover a modest model twice. The labeling must be
  /// feasible. Returns the work done, in table entries.
  std::size_t improve(Labeling& labeling, const Progress& progress);

 private:
  void apply_if_better(const Evidence& move, Labeling& labeling) const;

  const FactorGraph& model_;
  Groups<int> factors_;
  Random random_{2};
};

}  // namespace normprod::graph
