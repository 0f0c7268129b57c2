#pragma once

#include "graph/groups.h"

#include <normprod/model/region_graph.h>

#include <span>
#include <vector>

namespace normprod::graph {

/// A model with the evidence applied, impossible states removed, variables with one state left out
/// and factors on the same variables merged. Counting numbers suit it better than the original.
class SimplifiedModel {
 public:
  /// Throws InfeasibleModel if that leaves a variable no state. `model` must outlive this.
  SimplifiedModel(const FactorGraph& model, const Evidence& evidence);

  RegionGraph graph() const;

  /// From the graph's variables and states to the model's.
  Labeling expand(std::span<const int> labeling) const;
  std::vector<std::vector<double>> expand(const std::vector<std::vector<double>>& marginals) const;

 private:
  void restrict_table(int factor, std::span<const int> scope, std::vector<double>& table) const;

  const FactorGraph& model_;
  /// For each of the model's variables, its remaining states in order.
  Groups<int> states_;
  /// The model's variables that have a choice, which are the graph's.
  std::vector<int> free_variables_;
};

}  // namespace normprod::graph
