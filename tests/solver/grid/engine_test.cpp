#include "grid/engine/engine.h"

#include <utility>

#include "each_instruction_set.h"
#include "oracles/grid_enumeration.h"
#include "oracles/random_grid.h"

namespace normprod::grid {
namespace {

std::unique_ptr<Engine> engine_for(const GridMrf& model, Precision precision) {
  const Magnitudes magnitudes = measure(model);
  return make_engine({model,
                      {},
                      magnitudes,
                      Entropy::trw,
                      choose_scaling(model, magnitudes, precision, Entropy::trw, 0)});
}

}  // namespace

TEST_CASE("the plain update never lowers the bound") {
  std::mt19937 random(1);
  for (int round = 0; round < 12; ++round) {
    const GridMrf model = testing::random_grid({37, 35, 2 + round, round % 2 * 3}, random);
    const auto engine = engine_for(model, round % 3 == 0 ? Precision::float32 : Precision::float64);
    const double start = engine->lower_bound();
    double bound = start;
    for (int iteration = 0; iteration < 15; ++iteration) {
      const double next =
          engine
              ->iterate({.gain = round % 2 == 0 ? 0.25 : 0.5, .outward_share = round < 6 ? 0 : 0.5})
              .value_or(NAN);
      // Steps are rounded to the lanes' units.
      CHECK(next >= bound - (round % 3 == 0 ? 1e-2 : 1e-6));
      bound = next;
    }
    CHECK(bound > start);
  }
}

TEST_CASE("polishing never raises the energy, and ends where no single pixel can improve") {
  std::mt19937 random(2);
  for (int round = 0; round < 6; ++round) {
    const GridMrf model = testing::random_grid({21, 13, 4, round % 2 * 3}, random);
    const auto engine = engine_for(model, Precision::float64);
    engine->iterate({.gain = 0.1, .read_labels = true});
    double best = energy(model, engine->labeling());
    for (int polish = 0; polish < 10; ++polish) {
      engine->polish();
      const double polished = energy(model, engine->labeling());
      CHECK(polished <= best + 1e-6);
      best = polished;
    }
    GridLabeling labeling = engine->labeling();
    for (std::size_t p = 0; p < model.pixels(); ++p) {
      const int kept = std::exchange(labeling[p], model.offset(p) + random() % model.labels);
      CHECK(testing::plain_energy(model, labeling) >= best - 1e-6);
      labeling[p] = kept;
    }
  }
}

TEST_CASE("at ε = 0, 16-bit lanes give the same answer on every instruction set") {
  std::mt19937 random(3);
  for (int round = 0; round < 6; ++round) {
    const GridMrf model = testing::random_grid({70, 41, 3 + 4 * round, round % 2 * 4}, random);
    const auto run = [&] {
      return solve(model, {.max_iterations = 5}, {.margin = true, .widest = Precision::int16});
    };
    const GridSolution expected = run();
    for_each_instruction_set([&] {
      const GridSolution solution = run();
      CHECK((solution.labeling == expected.labeling));
      CHECK((solution.margin == expected.margin));
      CHECK(solution.summary.lower_bound == Approx(expected.summary.lower_bound).epsilon(1e-12));
    });
  }
}

TEST_CASE("every instruction set converges to the same beliefs, through all kinds of lanes") {
  std::mt19937 random(4);
  const GridMrf model = testing::random_grid({35, 9, 4, 2}, random);
  for (const Entropy entropy : {Entropy::trw, Entropy::uniform}) {
    const auto run = [&] {
      return solve(model, {.epsilon = 2, .entropy = entropy}, {.beliefs = true});
    };
    const GridSolution expected = run();
    for_each_instruction_set([&] {
      const GridSolution solution = run();
      CHECK(solution.summary.stop_reason == StopReason::converged);
      CHECK(std::ranges::equal(solution.beliefs, expected.beliefs,
                               [](float a, float b) { return std::abs(a - b) < 1e-4; }));
    });
  }
}

}  // namespace normprod::grid
