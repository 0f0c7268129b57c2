#include <normprod/solver/counting_numbers.h>

#include "graph/entropy/entropies.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace normprod {
namespace {

/// 1 for each region, but 0 for those at the bottom that have a parent.
CountingNumbers uniform_numbers(const RegionGraph& graph) {
  CountingNumbers numbers = convex_max_product_numbers(graph);
  for (const RegionLink& link : graph.links()) numbers.regions[link.child] = 0;
  for (const RegionLink& link : graph.links()) numbers.regions[link.parent] = 1;
  return numbers;
}

CountingNumbers bethe_numbers(const RegionGraph& graph) {
  CountingNumbers numbers = convex_max_product_numbers(graph);
  for (const RegionLink& link : graph.links()) numbers.regions[link.child] -= 1;
  return numbers;
}

void require_shape(const RegionGraph& graph, const CountingNumbers& numbers) {
  if (std::ssize(numbers.regions) != graph.region_count() ||
      (!numbers.links.empty() && std::ssize(numbers.links) != graph.link_count())) {
    throw std::invalid_argument(
        "there must be one counting number for each region, and for each link one or none");
  }
}

}  // namespace

CountingNumbers graph::counting_numbers(const RegionGraph& graph, Entropy entropy,
                                        const Progress& progress) {
  if (entropy == Entropy::uniform) return uniform_numbers(graph);
  if (!graph.is_factor_graph()) {
    throw std::invalid_argument(fmt::format(
        "the entropy {} needs a factor graph; on regions use uniform or numbers of your own",
        name(entropy)));
  }
  if (entropy == Entropy::bethe) return bethe_numbers(graph);
  return entropy == Entropy::trw ? trw_numbers(graph, progress)
                                 : convex_bethe_numbers(graph, progress);
}

CountingNumbers counting_numbers(const RegionGraph& graph, Entropy entropy) {
  return graph::counting_numbers(graph, entropy, {});
}

CountingNumbers convex_max_product_numbers(const RegionGraph& graph) {
  return {.regions = std::vector<double>(graph.region_count(), 1)};
}

CountingNumbers net_numbers(const RegionGraph& graph, const CountingNumbers& numbers) {
  require_shape(graph, numbers);
  CountingNumbers net{.regions = numbers.regions};
  for (std::size_t link = 0; link < numbers.links.size(); ++link) {
    net.regions[graph.links()[link].parent] += numbers.links[link];
    net.regions[graph.links()[link].child] -= numbers.links[link];
  }
  return net;
}

void validate(const RegionGraph& graph, const CountingNumbers& numbers) {
  require_shape(graph, numbers);
  const auto require_positive = [](double number, const char* what, int index) {
    // The limits keep every quotient and product in the update finite.
    if (number >= 1e-30 && number <= 1e30) return;
    throw std::invalid_argument(
        fmt::format("{} {} is {}, and must be from 1e-30 to 1e30", what, index, number));
  };
  std::vector<double> totals = numbers.regions;
  for (int link = 0; link < graph.link_count(); ++link) {
    const RegionLink& ends = graph.links()[link];
    const double parent = numbers.regions[ends.parent];
    require_positive(parent, "the counting number of region", ends.parent);
    require_positive(parent + numbers.conditional(link), "c_p + c_rp of link", link);
    totals[ends.child] += parent;
  }
  for (int region = 0; region < graph.region_count(); ++region) {
    require_positive(totals[region], "c_r + Σ c_p of region", region);
  }
}

bool is_convex(const CountingNumbers& numbers) {
  const auto allowed = [](double number) { return number >= 0; };
  return std::ranges::all_of(numbers.regions, allowed) &&
         std::ranges::all_of(numbers.links, allowed);
}

double epsilon_bound(const RegionGraph& graph, const CountingNumbers& numbers, double epsilon) {
  const CountingNumbers net = net_numbers(graph, numbers);
  double most_entropy = 0;
  for (int region = 0; region < graph.region_count(); ++region) {
    most_entropy += net.regions[region] * std::log(graph.regions().table_size(region));
  }
  return epsilon * most_entropy;
}

double epsilon_for_distance(const RegionGraph& graph, const CountingNumbers& numbers,
                            double distance) {
  if (!(distance > 0)) throw std::invalid_argument("the distance from the LP must be above 0");
  return distance / epsilon_bound(graph, numbers, 1);
}

}  // namespace normprod
