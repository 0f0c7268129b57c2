#include <normprod/solver/counting_numbers.h>

#include "catch.h"
#include "ising.h"
#include "oracles/graph_enumeration.h"

#include <array>
#include <bit>

namespace normprod::testing {
namespace {

RegionGraph complete_graph(int count) {
  RegionGraph graph(std::vector<int>(count, 2));
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < a; ++b) graph.add_factor(std::array{a, b}, std::vector<double>(4));
  }
  return graph;
}

/// c̄_α for each factor.
std::vector<double> factor_numbers(const RegionGraph& graph, Entropy entropy) {
  const CountingNumbers net = net_numbers(graph, counting_numbers(graph, entropy));
  return {net.regions.begin() + graph.variable_count(), net.regions.end()};
}

}  // namespace

TEST_CASE("TRW and convex-Bethe numbers are convex, and count each variable once") {
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    const RegionGraph graph(random_graph({12, 3 * round, 3, 1, 2 + round % 4}, random));
    for (const Entropy entropy : {Entropy::trw, Entropy::convex_bethe}) {
      const CountingNumbers numbers = counting_numbers(graph, entropy);
      CHECK_NOTHROW(validate(graph, numbers));
      CHECK(is_convex(numbers));
      const CountingNumbers net = net_numbers(graph, numbers);
      std::vector<double> counts = net.regions;
      for (const RegionLink& link : graph.links()) counts[link.child] += net.regions[link.parent];
      for (int variable = 0; variable < 12; ++variable)
        REQUIRE(counts[variable] == Approx(1).epsilon(1e-12));
    }
  }
}

TEST_CASE("TRW's edge probabilities lie in the spanning tree polytope") {
  CHECK(factor_numbers(complete_graph(3), Entropy::trw)[1] == Approx(2.0 / 3));

  const RegionGraph graph(ising_grid(3, 1));
  const std::vector<double> probabilities = factor_numbers(graph, Entropy::trw);
  CHECK(std::reduce(probabilities.begin(), probabilities.end()) == Approx(8));
  for (unsigned subset = 1; subset < 1U << 9; ++subset) {
    double inside = 0;
    for (std::size_t edge = 0; edge < probabilities.size(); ++edge) {
      const std::span<const int> ends = graph.regions().scope(9 + static_cast<int>(edge));
      inside += (subset >> ends[0] & subset >> ends[1] & 1) * probabilities[edge];
    }
    REQUIRE(inside <= std::popcount(subset) - 1 + 1e-12);
  }
}

TEST_CASE("convex-Bethe is as near to Bethe as convexity allows") {
  std::mt19937 random(2);
  for (const double number :
       factor_numbers(RegionGraph(random_tree({.variables = 20}, random)), Entropy::convex_bethe)) {
    CHECK(number == Approx(1).margin(1e-5));
  }
  // By symmetry c_iα is one number y: 5 (floor + y) = 1 at each variable, and c̄ = floor + 2y.
  for (const double number : factor_numbers(complete_graph(6), Entropy::convex_bethe)) {
    CHECK(number == Approx(0.4 - 0.01).margin(1e-5));
  }
  // A grid's edges share what its variables have to spend, and equal shares are best.
  for (const double number : factor_numbers(RegionGraph(ising_grid(4, 1)), Entropy::convex_bethe)) {
    CHECK(number == Approx(16.0 / 24 - 0.01).margin(1e-4));
  }
}

TEST_CASE("own numbers are checked, and told convex or not") {
  const RegionGraph graph = complete_graph(3);
  CHECK(is_convex(counting_numbers(graph, Entropy::uniform)));
  CHECK(is_convex(convex_max_product_numbers(graph)));
  CHECK(!is_convex(counting_numbers(graph, Entropy::bethe)));
  CHECK_THROWS_WITH(validate(graph, {.regions = {1}}), ContainsSubstring("for each region"));
  CHECK_THROWS_WITH(validate(graph, {.regions = {0, 0, 0, 1, 0, 1}}),
                    ContainsSubstring("region 4"));
  CHECK_THROWS_WITH(validate(graph, {.regions = {0, -2, 0, 1, 1, 1}}),
                    ContainsSubstring("region 1"));

  RegionGraph with_regions = graph;
  nest_regions(with_regions, std::vector<std::vector<int>>{{0, 1, 2}});
  CHECK_THROWS_WITH(counting_numbers(with_regions, Entropy::trw),
                    ContainsSubstring("factor graph"));
}

}  // namespace normprod::testing
