// The solver as an object: views, further runs, warm starts, step policies and the memory limit.

#include <normprod/core/errors.h>
#include <normprod/solver/grid_solver.h>

#include "catch.h"
#include "oracles/grid_enumeration.h"
#include "oracles/random_grid.h"

namespace normprod::testing {

TEST_CASE("a problem views the caller's own arrays") {
  const std::vector<float> costs{0, 4, 2, 1, 0, 4};
  const std::array<std::uint8_t, 6> weights{1, 1};
  const GridProblem problem{3, 1, 2, costs, {Penalty::potts, 1}, weights};
  CHECK(std::get<std::span<const float>>(problem.costs).data() == costs.data());
  CHECK(GridSolver(problem).run().labeling == GridLabeling{0, 0, 0});
}

TEST_CASE("runs in a row leave the state of one long run") {
  std::mt19937 random(1);
  for (int round = 0; round < 12; ++round) {
    const GridMrf model = random_grid({41, 37, 5, round % 2 * 2}, random);
    const GridOptions options{.update = static_cast<Update>(round / 4)};
    const auto entropy = static_cast<Entropy>(round % 4 % 3);
    GridSolver whole(model, options);
    GridSolver in_parts(model, options);
    const Summary all =
        whole.run({.entropy = entropy, .relative_gap = 0, .max_iterations = 4}).summary;
    Summary last;
    for (const int limit : {1, 2, 1}) {
      const GridSolution& part =
          in_parts.run({.entropy = entropy, .relative_gap = 0, .max_iterations = limit});
      CHECK(part.summary.energy <= last.energy);
      CHECK(part.summary.energy == energy(model, part.labeling));
      last = part.summary;
    }
    INFO("round " << round);
    CHECK(last.lower_bound >= all.lower_bound);
    CHECK((in_parts.dual_state().shares == whole.dual_state().shares));
  }
}

TEST_CASE("a solver can change its ε and its entropy between runs") {
  std::mt19937 random(2);
  const GridMrf model = random_grid({3, 3, 3}, random);
  GridSolver solver(model);
  for (const SolveOptions& options : {SolveOptions{.epsilon = 1},
                                      {.relative_gap = 0},
                                      {.epsilon = 0.5},
                                      {.epsilon = 1, .entropy = Entropy::uniform}}) {
    const Summary summary = solver.run(options).summary;
    const Summary cold = solve(model, options).summary;
    CHECK(summary.lower_bound <= least_energy(model));
    CHECK(summary.expected_energy.value_or(summary.energy) ==
          Approx(cold.expected_energy.value_or(least_energy(model))).margin(1e-4));
  }
}

TEST_CASE("a warm start from a similar problem is ahead, in other windows too") {
  std::mt19937 random(3);
  GridMrf model = random_grid({40, 36, 8}, random);
  model.smoothness = {Penalty::linear, 1};
  GridSolver first(model);
  first.run({.relative_gap = 1e-4});

  GridMrf similar = model;
  for (double& cost : std::get<Buffer<double>>(similar.costs)) cost += 1e-3 * (random() % 10);
  GridMrf narrower{40, 36, 7, Buffer<double>(), model.smoothness, model.edge_weights};
  narrower.offsets.assign(model.pixels(), 1);
  for (std::size_t k = 0; k < count_of(model.costs); ++k) {
    if (k % 8 != 0) std::get<Buffer<double>>(narrower.costs).push_back(number_at(model.costs, k));
  }
  for (const GridMrf& next : {similar, narrower}) {
    GridSolver warm(next);
    warm.warm_start(first.dual_state());
    const SolveOptions briefly{.max_iterations = 2};
    const double optimum = solve(next, {.relative_gap = 1e-5}).summary.energy;
    CHECK(optimum - warm.run(briefly).summary.lower_bound <
          (optimum - solve(next, briefly).summary.lower_bound) / 3);
  }
}

TEST_CASE("any warm start gives a true bound, and one of another size is refused") {
  std::mt19937 random(4);
  for (int round = 0; round < 100; ++round) {
    const GridMrf model = random_grid({3, 2, 3, round % 2 * 2}, random);
    DualState start{.units = std::pow(10, round % 9 - 6), .labels = 2};
    for (int k = 0; k < 12; ++k) start.shares.push_back(std::normal_distribution<float>()(random));
    GridSolver solver(model, {.narrowest = static_cast<Precision>(round % 3)});
    solver.warm_start(start);
    CHECK(solver.run({.max_iterations = 1 + round % 4}).summary.lower_bound <= least_energy(model));
    start.labels = 3;
    CHECK_THROWS_WITH(solver.warm_start(start), ContainsSubstring("as many pixels"));
  }
}

TEST_CASE("under the plain update, each iteration gives a new best bound") {
  std::mt19937 random(5);
  const GridMrf model = random_grid({30, 30, 6}, random);
  const Summary summary = solve(model, {.relative_gap = 0, .max_iterations = 12},
                                {.narrowest = Precision::float64, .update = Update::plain})
                              .summary;
  CHECK(std::ranges::adjacent_find(summary.trace, std::greater_equal(), &TracePoint::lower_bound) ==
        summary.trace.end());
}

TEST_CASE("the memory limit bars a precision, and in the end the run") {
  std::mt19937 random(6);
  const GridMrf model = random_grid({32, 32, 4}, random);
  const SolveOptions fine{.epsilon = 1, .residual = 1e-9};
  const std::size_t bytes = solve_memory_bytes(model, fine);
  CHECK(solve(model, fine).summary.stop_reason == StopReason::converged);
  CHECK(solve(model, fine, {.memory_limit = bytes}).summary.residual ==
        solve(model, fine, {.widest = Precision::float32}).summary.residual);
  CHECK_THROWS_AS(solve(model, fine, {.memory_limit = bytes - 1}), NotEnoughMemory);
}

}  // namespace normprod::testing
