#include "grid/moves.h"

#include "catch.h"
#include "oracles/grid_enumeration.h"
#include "oracles/random_grid.h"

namespace normprod::grid {
namespace {

GridLabeling random_labeling(const GridMrf& model, std::mt19937& random) {
  GridLabeling labeling(model.pixels());
  for (std::size_t p = 0; p < model.pixels(); ++p)
    labeling[p] = model.offset(p) + random() % model.labels;
  return labeling;
}

/// Nothing but a small square for each label, far apart.
GridMrf seeds(int side, int labels) {
  GridMrf model{
      side, side, labels, Buffer<std::uint16_t>(side * side * labels, 0), {Penalty::potts}};
  auto& costs = std::get<Buffer<std::uint16_t>>(model.costs);
  for (int label = 0; label < labels; ++label) {
    for (int k = 0; k < 9; ++k) {
      const int pixel = (10 + 20 * label + k / 3) * side + 12 + label % 2 * side / 2 + k % 3;
      for (int other = 0; other < labels; ++other)
        costs[pixel * labels + other] = other == label ? 0 : 10'000;
    }
  }
  return model;
}

}  // namespace

TEST_CASE("a binary cut is the optimum, with a true bound, whatever the spread of the weights") {
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    GridMrf model = testing::random_grid({4, 3, 2, 0, 4, 1, round % 3 * 0.1}, random);
    for (double& weight : std::get<Buffer<double>>(model.edge_weights))
      weight = std::pow(weight, 1 + round % 2 * 12);
    const EngineSetup setup{model, {}, measure(model)};
    GridLabeling labeling;
    const double bound = Moves(setup, 12, {}).cut_binary(labeling).value_or(NAN);
    const double optimum = testing::least_energy(model);
    CHECK(energy(model, labeling) == Approx(optimum).margin(1e-9));
    CHECK(bound <= optimum);
    CHECK(bound == Approx(optimum).margin(1e-7));
  }
}

TEST_CASE("a cut that is merged from many parts meets the bound of message passing") {
  std::mt19937 random(2);
  for (const double weight : {0.5, 3.0}) {
    const GridMrf model = testing::random_grid({110, 90, 2, 0, 4, weight}, random);
    const EngineSetup setup{model, {}, measure(model)};
    GridLabeling labeling;
    REQUIRE(Moves(setup, model.pixels(), {}).cut_binary(labeling));
    const Summary passed = solve(model, {.relative_gap = 1e-6}, {.polish = false}).summary;
    CHECK(energy(model, labeling) <= passed.energy + 1e-9);
    CHECK(energy(model, labeling) == Approx(passed.lower_bound).epsilon(1e-4));
    CHECK_FALSE(Moves(setup, model.pixels(), Progress::already_stopped()).cut_binary(labeling));
    CHECK_FALSE(Moves(setup, model.pixels() - 1, {}).cut_binary(labeling));
  }
}

TEST_CASE("no move raises the energy, and on a metric no expansion is left after the last") {
  std::mt19937 random(3);
  for (int round = 0; round < 60; ++round) {
    const GridMrf model = testing::random_grid({3, 3, 4, round % 2 * 2}, random);
    const EngineSetup setup{model, {}, measure(model)};
    Moves moves(setup, 9, {});
    GridLabeling labeling = random_labeling(model, random);
    double before = energy(model, labeling);
    moves.fuse(labeling, random_labeling(model, random));
    for (int cycle = 0; cycle < 6; ++cycle) {
      CHECK(energy(model, labeling) <= before + 1e-12);
      before = energy(model, labeling);
      moves.expand(labeling);
    }
    if (model.smoothness.penalty == Penalty::quadratic || !model.offsets.empty()) continue;
    for (int move = 0; move < 4 << 9; ++move) {
      GridLabeling moved = labeling;
      for (int p = 0; p < 9; ++p) moved[p] = (move >> p & 1) != 0 ? move >> 9 : moved[p];
      REQUIRE(testing::plain_energy(model, moved) >= before - 1e-12);
    }
  }
}

TEST_CASE("small seeds far apart are ringed") {
  for (const int labels : {2, 3, 4}) {
    const Summary summary = solve(seeds(80, labels), {.max_iterations = 400}).summary;
    CHECK(summary.energy == 12 * (labels - 1));
    CHECK(summary.stop_reason == StopReason::gap);
  }
}

TEST_CASE("where the LP is loose, the labeling is no worse than α-expansion's") {
  std::mt19937 random(4);
  GridMrf model = testing::random_grid({24, 24, 6}, random);
  model.smoothness = {Penalty::potts, 1.2};
  const EngineSetup setup{model, {}, measure(model)};
  GridLabeling expanded(model.pixels(), 0);
  for (int cycle = 0; cycle < 10; ++cycle) Moves(setup, model.pixels(), {}).expand(expanded);
  CHECK(solve(model).summary.energy <= energy(model, expanded));
}

}  // namespace normprod::grid
