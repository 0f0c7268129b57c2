// Many labels under quadratic smoothness, where the solver works on windows of them.

#include "each_instruction_set.h"
#include "grid/engine/engine.h"
#include "grid/shortcuts/window_search.h"
#include "oracles/grid_enumeration.h"
#include "oracles/random_grid.h"

namespace normprod::grid {
namespace {

/// A noisy ramp with a step, and a hole without data.
template <class T>
GridMrf restoration(int width, int height, std::mt19937& random) {
  constexpr int labels = 64;
  GridMrf model{
      .width = width, .height = height, .labels = labels, .smoothness = {Penalty::quadratic, 2}};
  Buffer<T> costs;
  for (int pixel = 0; pixel < width * height; ++pixel) {
    const int x = pixel % width;
    const int seen = pixel / width + (x > width / 2 ? 30 : 0) + static_cast<int>(random() % 12);
    const bool hole = x > 3 && x < 12 && pixel / width > 5;
    for (int l = 0; l < labels; ++l) costs.push_back(hole ? 0 : (l - seen) * (l - seen));
  }
  model.costs = std::move(costs);
  return model;
}

}  // namespace

TEST_CASE("any dual state of any windows proves a bound on the whole model") {
  for_each_instruction_set([] {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> noise(-1, 1);
    for (int round = 0; round < 40; ++round) {
      GridMrf model = testing::random_grid({2, 2, 9, 0, 4, 0.1, round % 2 * 0.2}, random);
      model.smoothness.penalty = Penalty::quadratic;
      const float wildness = round % 4 < 2 ? 0.01F : 3;
      DualState dual{.labels = 3};
      std::vector<double> tilts;
      for (int pixel = 0; pixel < 4; ++pixel) {
        dual.first_labels.push_back(static_cast<int>(random() % 7));
        tilts.push_back(wildness * noise(random));
        for (int k = 0; k < 3; ++k) dual.shares.push_back(wildness * noise(random));
      }
      const GridOptions options;
      EngineSetup setup{model, options, measure(model)};
      setup.scaling =
          choose_scaling(model, setup.magnitudes,
                         round % 3 == 0 ? Precision::float64 : Precision::float32, Entropy::trw, 0);
      const double bound = window_bound(setup, dual, tilts);
      CHECK(std::isfinite(bound));
      CHECK(bound <= testing::least_energy(model));
    }
  });
}

TEST_CASE("windows reach the gap, and agree with a search of all labels") {
  std::mt19937 random(2);
  for (const GridMrf& model :
       {restoration<std::uint16_t>(21, 18, random), restoration<float>(18, 19, random)}) {
    REQUIRE(suits_windows(model, {}, Entropy::trw));
    GridMrf with_offsets = model;
    with_offsets.offsets.assign(model.pixels(), 0);
    REQUIRE(!suits_windows(with_offsets, {}, Entropy::trw));
    const Summary whole = solve(with_offsets).summary;

    const SolveOptions options{.relative_gap = 1e-4};
    Monitor monitor(options, Goal::labeling);
    GridSolution windowed;
    CHECK(WindowSearch({model, {}, measure(model)}).run(monitor, windowed) == StopReason::gap);
    CHECK(monitor.summary().energy == testing::plain_energy(model, windowed.labeling));
    CHECK(monitor.summary().lower_bound <= whole.energy);
    CHECK(whole.lower_bound <= monitor.summary().energy);
  }
}

TEST_CASE("windows serve any convex costs, and no others") {
  std::mt19937 random(6);
  GridMrf model = restoration<float>(21, 18, random);
  auto& costs = std::get<Buffer<float>>(model.costs);
  for (float& cost : costs) cost = 10 * std::sqrt(cost);
  REQUIRE(suits_windows(model, {}, Entropy::trw));
  const SolveOptions options;
  Monitor monitor(options, Goal::labeling);
  GridSolution windowed;
  CHECK(WindowSearch({model, {}, measure(model)}).run(monitor, windowed) == StopReason::gap);
  for (float& cost : costs) cost = std::min(cost, 100.0F);
  CHECK_FALSE(suits_windows(model, {}, Entropy::trw));
}

TEST_CASE("a cheap label far outside its window is still found") {
  std::mt19937 random(3);
  GridMrf model = restoration<float>(14, 8, random);
  std::get<Buffer<float>>(model.costs)[15 * 64 + 60] = -50'000;
  REQUIRE(suits_windows(model, {}, Entropy::trw));
  const GridSolution solution = solve(model);
  CHECK(solution.labeling[15] == 60);
  CHECK(solution.summary.stop_reason == StopReason::gap);
}

TEST_CASE("a search of windows goes on where it stopped") {
  std::mt19937 random(5);
  const GridMrf model = restoration<float>(21, 18, random);
  GridSolver solver(model);
  const SolveOptions briefly{.relative_gap = 1e-4, .max_iterations = 4};
  int runs = 1;
  while (solver.run(briefly).summary.stop_reason != StopReason::gap && runs < 100) ++runs;
  CHECK(runs > 1);
  CHECK(runs < 100);
}

TEST_CASE("windows obey the iteration limit") {
  std::mt19937 random(4);
  const GridMrf model = restoration<std::uint16_t>(21, 18, random);
  const GridSolution solution = solve(model, {.relative_gap = 0, .max_iterations = 2});
  CHECK(solution.summary.iterations == 2);
  CHECK(solution.summary.energy == energy(model, solution.labeling));
  CHECK(solution.summary.relative_gap() < 0.02);
}

}  // namespace normprod::grid
