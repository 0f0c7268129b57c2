// Any order of the variables bounds the entropy: H = Σ_i H(x_i | earlier ones), and conditioning on
// fewer can only raise it. So each variable has a weight of 1 to spend on the factors in which it
// is not the earliest. With pairwise factors, that is a variable choosing its parent in a spanning
// tree, and the weights are the edges' probabilities.
#include "graph/entropy/entropies.h"
#include "graph/traversal.h"

#include <algorithm>

namespace normprod::graph {
namespace {

class TreeAverage {
 public:
  explicit TreeAverage(const RegionGraph& graph)
      : graph_(graph),
        factors_(joining_factors(graph.regions())),
        first_link_(graph.region_count()),
        sum_{std::vector<double>(graph.region_count()), std::vector<double>(graph.link_count())} {
    for (int link = graph.link_count() - 1; link >= 0; --link) {
      first_link_[graph.links()[link].parent] = link;
    }
  }

  void add_order(int root, bool mirrored) {
    const FactorGraph& regions = graph_.regions();
    const std::vector<int> order = breadth_first_order(regions, factors_, root, mirrored);
    std::vector<int> earliest(graph_.region_count(), -1);
    std::vector<int> choices(order.size());
    for (const int variable : order) {
      for (const int factor : factors_[variable]) {
        if (earliest[factor] < 0) earliest[factor] = variable;
        choices[variable] += static_cast<int>(earliest[factor] != variable);
      }
    }

    // H(x_i) + H(x_α | x_i) = H(x_α) = H(x_j) + H(x_α | x_j), so a tree can be rooted anywhere.
    // Moving a little of the root's weight to every factor makes each c_α positive. `passing` is
    // the weight that travels through a variable, on its way to the factors beyond.
    const double root_share = 1.0 / static_cast<double>(graph_.link_count());
    std::vector<double> passing(order.size());
    std::vector<double> unspent(order.size(), 1);
    for (std::size_t place = order.size(); place-- > 0;) {
      const int variable = order[place];
      for (const int factor : factors_[variable]) {
        if (earliest[factor] != variable) continue;
        const std::span<const int> scope = regions.scope(factor);
        double weight = 1;
        for (const int later : scope) {
          if (later != variable) weight = std::min(weight, 1.0 / choices[later]);
        }
        double* conditionals = &sum_.links[first_link_[factor]];
        double moved = weight * root_share;
        sum_.regions[factor] += moved;
        for (std::size_t k = 0; k < scope.size(); ++k) {
          if (scope[k] == variable) continue;
          unspent[scope[k]] -= weight;
          conditionals[k] += weight * passing[scope[k]];
          moved += weight * passing[scope[k]];
        }
        conditionals[std::ranges::find(scope, variable) - scope.begin()] += weight - moved;
        passing[variable] += moved;
      }
    }
    for (const int variable : order) {
      sum_.regions[variable] += std::max(unspent[variable], 0.0) * (1 - passing[variable]);
    }
    ++orders_;
  }

  CountingNumbers mean() && {
    for (double& number : sum_.regions) number /= orders_;
    for (double& number : sum_.links) number /= orders_;
    return std::move(sum_);
  }

 private:
  const RegionGraph& graph_;
  Groups<int> factors_;
  std::vector<int> first_link_;
  CountingNumbers sum_;
  int orders_ = 0;
};

}  // namespace

CountingNumbers trw_numbers(const RegionGraph& graph, const Progress& progress) {
  if (graph.link_count() == 0) return convex_max_product_numbers(graph);
  constexpr int link_budget = 2'000'000;
  const int roots =
      std::min(std::clamp(link_budget / graph.link_count(), 1, 64), graph.variable_count());
  TreeAverage average(graph);
  for (int k = 0; k < 2 * roots; ++k) {
    const auto root = static_cast<std::int64_t>(k / 2) * graph.variable_count() / roots;
    average.add_order(static_cast<int>(root), k % 2 == 1);
    if (progress.stopped()) break;
  }
  return std::move(average).mean();
}

}  // namespace normprod::graph
