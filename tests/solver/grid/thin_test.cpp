// Chains, and grids thinner than a vector.

#include <normprod/solver/grid_solver.h>

#include "catch.h"
#include "oracles/grid_enumeration.h"
#include "oracles/random_grid.h"

namespace normprod::testing {
namespace {

/// Viterbi's algorithm over every pair of labels.
double chain_optimum(const GridMrf& row) {
  std::vector<long double> best(row.labels);
  for (int x = 0; x < row.width; ++x) {
    std::vector<long double> next(row.labels, x == 0 ? 0 : HUGE_VAL);
    for (int b = 0; b < row.labels; ++b) {
      for (int a = 0; x > 0 && a < row.labels; ++a) {
        next[b] = std::min(next[b], best[a] + row.edge_weight(x - 1) * row.smoothness.cost(a - b));
      }
      next[b] += row.cost(x, b);
    }
    best = next;
  }
  return static_cast<double>(std::ranges::min(best));
}

}  // namespace

TEST_CASE("a chain is exact, whatever the spread of its weights") {
  std::mt19937 random(1);
  for (int round = 0; round < 45; ++round) {
    GridMrf row = random_grid({30, 1, round % 2 == 0 ? 9 : 70}, random);
    if (round % 3 == 0) row.smoothness.truncation = INFINITY;
    std::uniform_real_distribution<double> exponent(-round, round);
    for (double& weight : std::get<Buffer<double>>(row.edge_weights))
      weight = std::pow(10, exponent(random));
    const Summary summary = solve(row).summary;
    const double optimum = chain_optimum(row);
    INFO("round " << round);
    CHECK(summary.energy == Approx(optimum).epsilon(0).margin(1e-9));
    CHECK(summary.lower_bound <= optimum);
    CHECK(summary.lower_bound == Approx(optimum).epsilon(0).margin(1e-7));
  }
}

TEST_CASE("a thin grid, lying or standing, is certified in the memory of a square one") {
  std::mt19937 random(2);
  for (const auto& [width, height] : {std::pair{9001, 2}, {3, 7000}}) {
    const GridMrf model = random_grid({width, height, 4, width % 2}, random);
    const std::size_t bytes = solve_memory_bytes(model, {});
    CHECK(bytes < solve_memory_bytes(model, {.relative_gap = 0}));
    GridSolver solver(model, {.margin = true});
    const GridSolution folded = solver.run();
    const Summary whole = solve(model, {.relative_gap = 1e-5}).summary;
    CHECK(folded.summary.stop_reason == StopReason::gap);
    CHECK(folded.summary.energy == Approx(plain_energy(model, folded.labeling)));
    CHECK(folded.summary.lower_bound <= whole.energy);
    CHECK(folded.margin.size() == model.pixels());

    GridSolver next(model);
    next.warm_start(solver.dual_state());
    CHECK(next.run({.max_iterations = 1}).summary.lower_bound >
          solve(model, {.relative_gap = 0, .max_iterations = 1}).summary.lower_bound);
  }
  const GridProblem square{1000, 1000, 16};
  for (const int height : {1, 2, 5, 16}) {
    CHECK(solve_memory_bytes({1'000'000 / height, height, 16}, {}) <
          1.5 * solve_memory_bytes(square, {}));
  }
}

TEST_CASE("a thin grid that hangs on its far ends is not left in pieces") {
  constexpr int length = 4000;
  GridMrf model{length, 2, 2, Buffer<std::uint8_t>(4 * length, 0), {Penalty::potts, 5}};
  auto& costs = std::get<Buffer<std::uint8_t>>(model.costs);
  costs[0] = 200;
  costs[2 * length - 1] = 7;
  const Summary summary = solve(model).summary;
  CHECK(summary.energy == 7);
  CHECK(summary.lower_bound == 7);
}

}  // namespace normprod::testing
