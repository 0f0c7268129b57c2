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

}  // namespace normprod::graph
