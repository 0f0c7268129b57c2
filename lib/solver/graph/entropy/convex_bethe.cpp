// Minimises Σ_α (c̄_α − 1)², where c̄_α = c_α + Σ_i c_iα, subject to c_iα ≥ 0 and, for each variable,
//
//     c_i = 1 − Σ_{α∋i} (c̄_α − c_iα) ≥ 0.
//
// Each c_α stays at its floor, since a c_iα adds as much to c̄_α and costs one variable less. The
// method is Condat and Vũ's primal-dual iteration, with a price for each variable's constraint.
#include "graph/entropy/entropies.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace normprod::graph {
namespace {

constexpr double usual_floor = 0.01;

/// Σ_{α∋i} (c̄_α − c_iα), for each variable.
std::vector<double> loads(const RegionGraph& graph, const CountingNumbers& numbers) {
  const CountingNumbers net = net_numbers(graph, numbers);
  std::vector<double> sums(graph.variable_count());
  for (int link = 0; link < graph.link_count(); ++link) {
    const RegionLink& ends = graph.links()[link];
    sums[ends.child] += net.regions[ends.parent] - numbers.links[link];
  }
  return sums;
}

/// Shrinks each factor's numbers until no variable is overloaded, and gives c_i the rest.
void make_feasible(const RegionGraph& graph, CountingNumbers& numbers) {
  const std::vector<double> load = loads(graph, numbers);
  std::vector<double> overload(graph.region_count(), 1);
  for (const RegionLink& link : graph.links()) {
    overload[link.parent] = std::max(overload[link.parent], load[link.child]);
  }
  for (int link = 0; link < graph.link_count(); ++link) {
    numbers.links[link] /= overload[graph.links()[link].parent];
  }
  for (int factor = graph.variable_count(); factor < graph.region_count(); ++factor) {
    numbers.regions[factor] /= overload[factor];
  }
  std::ranges::transform(loads(graph, numbers), numbers.regions.begin(),
                         [](double spent) { return std::max(1 - spent, 0.0); });
}

}  // namespace

CountingNumbers convex_bethe_numbers(const RegionGraph& graph, const Progress& progress) {
  const std::vector<RegionLink>& links = graph.links();
  const auto order = [&](int factor) { return std::ssize(graph.regions().scope(factor)); };
  // How many numbers weigh on each variable, and the most that weigh on one of a factor's.
  std::vector<double> crowd(graph.region_count());
  for (const RegionLink& link : links) crowd[link.child] += order(link.parent) - 1;
  for (const RegionLink& link : links) {
    crowd[link.parent] = std::max(crowd[link.parent], crowd[link.child]);
  }
  CountingNumbers numbers{std::vector<double>(graph.region_count()),
                          std::vector<double>(links.size())};
  for (int link = 0; link < graph.link_count(); ++link) {
    const int factor = links[link].parent;
    numbers.regions[factor] = std::min(usual_floor, 0.5 / crowd[factor]);
    numbers.links[link] = 1 / crowd[factor] - numbers.regions[factor];
  }

  constexpr int link_budget = 40'000'000;
  const int iterations = std::clamp(link_budget / (graph.link_count() + 1), 10, 5000);
  std::vector<double> prices(graph.variable_count());
  std::vector<double> load = loads(graph, numbers);
  for (int iteration = 0; iteration < iterations && !progress.stopped(); ++iteration) {
    // The slope in c_iα is c̄_α − 1, plus the prices of the factor's other variables.
    std::vector<double> slopes = net_numbers(graph, numbers).regions;
    for (const RegionLink& link : links) slopes[link.parent] += prices[link.child];
    double largest_change = 0;
    for (int link = 0; link < graph.link_count(); ++link) {
      const RegionLink& ends = links[link];
      const double slope = slopes[ends.parent] - 1 - prices[ends.child];
      const double next = std::max(numbers.links[link] - slope / (2 * order(ends.parent)), 0.0);
      largest_change = std::max(largest_change, std::abs(next - numbers.links[link]));
      numbers.links[link] = next;
    }
    const std::vector<double> before = std::exchange(load, loads(graph, numbers));
    for (int variable = 0; variable < graph.variable_count(); ++variable) {
      const double excess = 2 * load[variable] - before[variable] - 1;
      const double next = std::max(prices[variable] + excess / std::max(crowd[variable], 1.0), 0.0);
      largest_change = std::max(largest_change, std::abs(next - prices[variable]));
      prices[variable] = next;
    }
    if (largest_change < 1e-8) break;
  }
  make_feasible(graph, numbers);
  return numbers;
}

}  // namespace normprod::graph
