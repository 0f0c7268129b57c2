#include "graph/traversal.h"

namespace normprod::graph {

Groups<int> joining_factors(const FactorGraph& model) {
  return factors_by_variable(model, [&](int factor) { return model.scope(factor).size() >= 2; });
}

std::vector<int> breadth_first_order(const FactorGraph& model, const Groups<int>& factors, int root,
                                     bool mirrored) {
  const int count = model.variable_count();
  std::vector<int> order;
  order.reserve(count);
  std::vector<bool> reached(count);
  const auto reach = [&](int variable) {
    if (!reached[variable]) order.push_back(variable);
    reached[variable] = true;
  };
  for (int next = 0, roots = 0; next < count; ++next) {
    while (next == std::ssize(order)) reach((root + roots++) % count);
    const std::span<const int> around = factors[order[next]];
    for (std::size_t k = 0; k < around.size(); ++k) {
      for (const int other : model.scope(around[mirrored ? around.size() - 1 - k : k])) {
        reach(other);
      }
    }
  }
  return order;
}

std::optional<std::vector<int>> tree_order(const RegionGraph& graph) {
  if (graph.link_count() >= graph.region_count() || !graph.is_factor_graph()) return std::nullopt;
  const Groups<int> factors = joining_factors(graph.regions());
  std::vector<int> order = breadth_first_order(graph.regions(), factors, 0);
  std::vector<bool> met(graph.region_count());
  for (const int variable : order) {
    int ways_in = 0;
    for (const int factor : factors[variable]) {
      ways_in += met[factor] ? 1 : 0;
      met[factor] = true;
    }
    if (ways_in > 1) return std::nullopt;
  }
  std::erase_if(order, [&](int variable) { return factors[variable].empty(); });
  return order;
}

}  // namespace normprod::graph
