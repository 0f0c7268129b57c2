#pragma once

#include "graph/groups.h"

#include <normprod/model/region_graph.h>

#include <optional>
#include <vector>

namespace normprod::graph {

/// For each variable, the factors on it that pass the test.
template <class Test>
Groups<int> factors_by_variable(const FactorGraph& model, Test wanted) {
  return {model.variable_count(), [&](auto add) {
            for (int factor = 0; factor < model.factor_count(); ++factor) {
              if (!wanted(factor)) continue;
              for (const int variable : model.scope(factor)) add(variable, factor);
            }
          }};
}

/// For each variable, the factors that join it to others.
Groups<int> joining_factors(const FactorGraph& model);

/// Every variable, breadth first from `root` and then through the other components. `mirrored`
/// takes each variable's factors from last to first.
std::vector<int> breadth_first_order(const FactorGraph& model, const Groups<int>& factors, int root,
                                     bool mirrored = false);

/// The variables that are in a factor, breadth first, if this is a factor graph without loops.
std::optional<std::vector<int>> tree_order(const RegionGraph& graph);

}  // namespace normprod::graph
