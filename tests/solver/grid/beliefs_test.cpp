#include <normprod/solver/grid_solver.h>

#include "catch.h"
#include "oracles/grid_enumeration.h"
#include "oracles/grid_numbers.h"
#include "oracles/random_grid.h"

namespace normprod::testing {

TEST_CASE("on a single row or column, beliefs and expected energy are exact") {
  std::mt19937 random(1);
  constexpr double epsilons[] = {1e-3, 0.05, 1, 30};
  for (int round = 0; round < 100; ++round) {
    const int length = 1 + round % 4;
    const bool row = random() % 2 == 0;
    const GridMrf model =
        random_grid({row ? length : 1, row ? 1 : length, 8, round % 3 * 2, 4, 1, 0.1}, random);
    const SolveOptions options{.epsilon = epsilons[random() % 4],
                               .entropy = round % 5 == 0 ? Entropy::bethe : Entropy::trw};
    const GridSolution solution = solve(model, options, {.beliefs = true});
    const Gibbs exact = gibbs_distribution(model, options.epsilon);
    INFO("round " << round);
    CHECK(solution.summary.stop_reason == StopReason::converged);
    CHECK(solution.summary.expected_energy.value_or(NAN) ==
          Approx(exact.expected_energy).margin(1e-4));
    double z = 0;
    const double least = least_energy(model);
    enumerate(model, [&](const GridLabeling&, double energy) {
      z += std::exp((least - energy) / options.epsilon);
    });
    const double free_energy = least - options.epsilon * std::log(z);
    CHECK(solution.summary.free_energy_bound.value_or(NAN) <= free_energy);
    CHECK(solution.summary.free_energy.value_or(NAN) ==
          Approx(free_energy).epsilon(0).margin(1e-8));
    CHECK(std::ranges::equal(solution.beliefs, exact.marginals, [](double ours, double truth) {
      return std::abs(ours - truth) < 1e-5;
    }));
  }
}

TEST_CASE("one sweep gives each row its marginals on the tree of that row and every column") {
  std::mt19937 random(3);
  for (int round = 0; round < 30; ++round) {
    const GridMrf model = random_grid({3, 2 + round % 2, 3, round % 3}, random);
    const Buffer<float> beliefs = sweep_once(model, 1);
    const int row = static_cast<int>(random() % model.height);
    GridMrf tree = model;
    auto& weights = std::get<Buffer<double>>(tree.edge_weights);
    for (int edge = 0; edge < model.width * model.height; ++edge) {
      if (edge / model.width != row) weights[edge] = 0;
    }
    const Gibbs exact = gibbs_distribution(tree, 1);
    INFO("round " << round);
    const int count = model.width * model.labels;
    for (int k = row * count; k < (row + 1) * count; ++k)
      CHECK(beliefs[k] == Approx(exact.marginals[k]).margin(0.03));
  }
}

TEST_CASE("θ·b ends no further above the optimum than the ε bound") {
  std::mt19937 random(2);
  for (int round = 0; round < 40; ++round) {
    const GridMrf model = random_grid({3, 3, 3, round % 2}, random);
    const SolveOptions options{.epsilon = round % 4 < 2 ? 1 : 0.2,
                               .entropy = round % 3 == 0 ? Entropy::uniform : Entropy::trw};
    const Summary summary = solve(model, options).summary;
    const double expected = summary.expected_energy.value_or(NAN);
    INFO("round " << round);
    CHECK(summary.stop_reason == StopReason::converged);
    CHECK(expected >= summary.lower_bound - 1e-4);
    const RegionGraph graph(to_factor_graph(model));
    const CountingNumbers numbers =
        grid_numbers(model, graph, options.entropy.value_or(Entropy::trw));
    double greatest_entropy = 0;
    for (int region = 0; region < graph.region_count(); ++region) {
      greatest_entropy += numbers.regions[region] * std::log(graph.regions().table_size(region));
    }
    CHECK(summary.epsilon_bound.value_or(NAN) == Approx(options.epsilon * greatest_entropy));
    CHECK(expected <= least_energy(model) + summary.epsilon_bound.value_or(NAN));
  }
  CHECK(!solve(random_grid({3, 3, 3}, random), {.epsilon = 1, .entropy = Entropy::bethe})
             .summary.epsilon_bound);
}

TEST_CASE("labels and moments are those of the beliefs, and forbidden labels have none") {
  std::mt19937 random(3);
  const GridMrf model = random_grid({40, 35, 6, 5, 4, 1, 0.2}, random);
  const GridSolution solution =
      solve(model, {.epsilon = 1, .max_iterations = 3}, {.beliefs = true, .moments = true});
  for (std::size_t p = 0; p < model.pixels(); ++p) {
    const auto beliefs = std::span(solution.beliefs).subspan(p * 6, 6);
    double total = 0;
    double mean = 0;
    double square = 0;
    for (int l = 0; l < 6; ++l) {
      if (std::isinf(number_at(model.costs, p * 6 + l))) REQUIRE(beliefs[l] == 0);
      total += beliefs[l];
      mean += beliefs[l] * l;
      square += beliefs[l] * l * l;
    }
    REQUIRE(total == Approx(1));
    REQUIRE(solution.mean[p] == Approx(mean + model.offset(p)).margin(1e-4));
    REQUIRE(std::pow(solution.deviation[p], 2) == Approx(square - mean * mean).margin(1e-4));
    REQUIRE(beliefs[solution.labeling[p] - model.offset(p)] == *std::ranges::max_element(beliefs));
  }
}

TEST_CASE("16-bit lanes alone give beliefs within a few percent") {
  std::mt19937 random(4);
  GridMrf model = random_grid({20, 20, 9}, random);
  model.smoothness = {Penalty::linear, 0.5, 3};
  const GridSolution exact = solve(model, {.epsilon = 1}, {.beliefs = true});
  const GridSolution rough =
      solve(model, {.epsilon = 1}, {.beliefs = true, .widest = Precision::int16});
  CHECK(std::ranges::equal(rough.beliefs, exact.beliefs,
                           [](float a, float b) { return std::abs(a - b) < 0.04; }));
  CHECK(rough.summary.expected_energy.value_or(NAN) ==
        Approx(exact.summary.expected_energy.value_or(NAN)).margin(0.05 * 400));
}

}  // namespace normprod::testing
