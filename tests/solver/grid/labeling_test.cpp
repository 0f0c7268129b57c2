#include <normprod/solver/grid_solver.h>

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "catch.h"
#include "oracles/grid_enumeration.h"
#include "oracles/random_grid.h"

namespace normprod::testing {
namespace {

void check_against_brute_force(const GridMrf& model, const GridSolution& solution) {
  const double optimum = least_energy(model);
  const double rounding = 1e-13 * std::abs(optimum);
  const Summary& summary = solution.summary;
  CHECK(summary.lower_bound <= optimum + rounding);
  CHECK(std::isfinite(summary.lower_bound));
  CHECK(std::isfinite(summary.energy));
  CHECK(summary.energy == Approx(plain_energy(model, solution.labeling)).epsilon(1e-11));
}

}  // namespace

TEST_CASE("bound ≤ optimum ≤ energy, for any model, ε, entropy, lanes and stop") {
  std::mt19937 random(1);
  constexpr double epsilons[] = {0, 0, 1e-15, 0.01, 1, 1e6};
  for (int round = 0; round < 600; ++round) {
    const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
    const GridMrf model = random_grid({.width = up_to(3),
                                       .height = up_to(3),
                                       .labels = up_to(3),
                                       .max_offset = round % 2 * 3,
                                       .forbidden_share = round % 5 == 0 ? 0.3 : 0},
                                      random);
    const auto lanes = static_cast<Precision>(random() % 3);
    const SolveOptions options{.epsilon = epsilons[random() % 6],
                               .entropy = static_cast<Entropy>(random() % 3),
                               .relative_gap = 0,
                               .max_iterations = up_to(40)};
    INFO("round " << round);
    check_against_brute_force(model, solve(model, options, {.narrowest = lanes, .widest = lanes}));
  }
}

TEST_CASE("extreme costs, weights and ε never give a wrong answer") {
  std::mt19937 random(2);
  constexpr double scales[] = {1e-300, 1e-30, 1e-6, 1, 3e4, 1e12, 1e90};
  for (int round = 0; round < 400; ++round) {
    const auto scale = [&] { return scales[random() % 7]; };
    GridMrf model =
        random_grid({3, 2, 3, round % 3 == 0 ? 100'000 : 0, scale(), scale(), 0.1}, random);
    if (round % 4 == 0) std::get<Buffer<double>>(model.costs)[random() % 18] = scale();
    if (round % 7 == 0) std::get<Buffer<double>>(model.edge_weights)[random() % 12] = scale();
    const SolveOptions options{.epsilon = round % 2 * scale(),
                               .entropy = static_cast<Entropy>(random() % 3),
                               .max_iterations = round % 3 == 0 ? 2 : 30};
    INFO("round " << round);
    const GridSolution solution = solve(model, options, {.beliefs = options.epsilon > 0});
    check_against_brute_force(model, solution);
    CHECK(std::ranges::all_of(solution.beliefs, [](float p) { return p >= 0 && p <= 1.0001F; }));
  }
}

TEST_CASE("a single row or column is solved exactly, however fine its costs") {
  std::mt19937 random(3);
  for (int round = 0; round < 120; ++round) {
    const int length = 1 + round % 6;
    const double scale = round % 3 == 0 ? 1e-4 : round % 3 == 1 ? 4 : 1e5;
    const GridMrf model = random_grid(
        {round % 4 < 2 ? length : 1, round % 4 < 2 ? 1 : length, 5, round % 5 == 0 ? 4 : 0, scale},
        random);
    const Summary summary = solve(model, {.relative_gap = 0}).summary;
    INFO("round " << round);
    CHECK(summary.energy == Approx(least_energy(model)).epsilon(1e-10));
    CHECK(summary.relative_gap() < 1e-6);
  }
}

TEST_CASE("the gap closes on convex smoothness, where the LP is tight") {
  std::mt19937 random(4);
  for (const int labels : {2, 7, 40}) {
    GridMrf model = random_grid({45, 38, labels, 2, 4, 0.3}, random);
    model.smoothness = {labels == 7 ? Penalty::quadratic : Penalty::linear, 0.3};
    const Summary summary = solve(model, {.relative_gap = 1e-4}).summary;
    CHECK(summary.stop_reason == StopReason::gap);
    CHECK(summary.relative_gap() <= 1e-4);
  }
}

TEST_CASE("integer costs give the answer of the same costs as doubles, with a whole bound") {
  std::mt19937 random(5);
  GridMrf narrow{.width = 3, .height = 3, .labels = 3, .smoothness = {Penalty::linear, 20, 2}};
  Buffer<std::uint8_t> costs(27);
  for (std::uint8_t& cost : costs) cost = random() % 256;
  GridMrf wide = narrow;
  wide.costs = Buffer<double>(costs.begin(), costs.end());
  narrow.costs = costs;
  const GridSolution solution = solve(narrow, {.relative_gap = 0});
  CHECK(solution.summary.lower_bound == least_energy(narrow));
  CHECK((solution.labeling == solve(wide, {.relative_gap = 0}).labeling));
}

TEST_CASE("a constant added to every cost changes nothing") {
  std::mt19937 random(8);
  for (int round = 0; round < 9; ++round) {
    GridMrf model = random_grid({30, 20, round < 3 ? 2 : 6}, random);
    auto& costs = std::get<Buffer<double>>(model.costs);
    const double least = std::ranges::min(costs);
    for (double& cost : costs) cost = std::round(1024 * (cost - least)) / 1024;
    const GridSolution plain = solve(model);
    for (double& cost : costs) cost += 0x1p10;
    const GridSolution raised = solve(model);
    CHECK((raised.labeling == plain.labeling));
    CHECK(raised.summary.lower_bound - 600 * 0x1p10 ==
          Approx(plain.summary.lower_bound).epsilon(0).margin(1e-5));
  }
}

TEST_CASE("weak edges beside strong ones are not rounded away") {
  std::mt19937 random(9);
  for (int round = 0; round < 30; ++round) {
    GridMrf model = random_grid({3, 2, 6, 0, 300}, random);
    model.smoothness = {static_cast<Penalty>(round % 3)};
    for (double& weight : std::get<Buffer<double>>(model.edge_weights))
      weight = random() % 3 == 0 ? 3 : 99'999;
    CHECK(solve(model, {.relative_gap = 1e-6}).summary.energy ==
          Approx(least_energy(model)).epsilon(1e-6));
  }
}

TEST_CASE("a parabola that was relaxed is made exact where it binds") {
  constexpr int labels = 60;
  GridMrf model{2,
                2,
                labels,
                Buffer<float>(),
                {Penalty::quadratic, 1},
                Buffer<float>{1, 0, 1, 0, 1, 1, 0, 0}};
  for (int k = 0; k < 4 * labels; ++k) {
    std::get<Buffer<float>>(model.costs)
        .push_back(k % labels == (k / labels % 2 == 0 ? 2 : 57) ? 0 : 4000);
  }
  const Summary summary = solve(model, {.relative_gap = 1e-4}).summary;
  CHECK(summary.energy == Approx(2 * 55 * 55));
  CHECK(summary.stop_reason == StopReason::gap);
}

TEST_CASE("thousands of labels") {
  std::mt19937 random(6);
  for (int round = 0; round < 4; ++round) {
    GridMrf model = random_grid({2, 1, 2500, 0, 4000, 0.01}, random);
    model.smoothness = {round % 2 == 0 ? Penalty::linear : Penalty::quadratic, 0.01,
                        round < 2 ? 900 : 1e9};
    std::get<Buffer<double>>(model.edge_weights)[0] = 1;
    double optimum = INFINITY;
    const auto& costs = std::get<Buffer<double>>(model.costs);
    for (int a = 0; a < 2500; ++a) {
      for (int b = 0; b < 2500; ++b) {
        if (costs[a] + costs[2500 + b] >= optimum) continue;
        optimum = std::min(optimum, costs[a] + costs[2500 + b] + model.smoothness.cost(a - b));
      }
    }
    CHECK(solve(model, {.relative_gap = 0}).summary.energy == Approx(optimum).epsilon(1e-10));
  }
}

TEST_CASE("the margin is the energy that a label two or more away would add") {
  GridMrf model{.width = 2, .height = 1, .labels = 4, .smoothness = {Penalty::linear, 2}};
  model.costs = Buffer<std::uint8_t>{0, 1, 12, 9, 0, 9, 9, 9};
  const GridSolution solution = solve(model, {}, {.margin = true});
  CHECK(solution.margin == Buffer<float>{15, 12});
}

TEST_CASE("the result is the same, bit for bit, for any thread count") {
  std::mt19937 random(7);
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 7);
  for (int round = 0; round < 6; ++round) {
    const GridMrf model = random_grid({130, 100, 5, round % 2 * 2}, random);
    const SolveOptions options{.epsilon = round < 3 ? 0 : 0.5,
                               .entropy = static_cast<Entropy>(round % 3),
                               .max_iterations = 10};
    const auto on = [&](int threads) {
      return tbb::task_arena(threads).execute(
          [&] { return solve(model, options, {.beliefs = round >= 3}); });
    };
    const GridSolution one = on(1);
    const GridSolution many = on(7);
    CHECK((one.labeling == many.labeling));
    CHECK((one.beliefs == many.beliefs));
    CHECK(one.summary.energy == many.summary.energy);
    CHECK(one.summary.lower_bound == many.summary.lower_bound);
    CHECK(one.summary.expected_energy == many.summary.expected_energy);
  }
}

}  // namespace normprod::testing
