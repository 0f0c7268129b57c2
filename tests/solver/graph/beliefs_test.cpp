// The tasks mar and pr.
#include <normprod/solver/graph_solver.h>

#include "catch.h"
#include "experiments/local_lp.h"
#include "ising.h"
#include "oracles/graph_enumeration.h"

namespace normprod::testing {
namespace {

constexpr GraphOptions mar{.task = Task::mar};

double log_z(const GraphSolution& solution) {
  return solution.log_partition.value_or(LogPartition{NAN}).value;
}

}  // namespace

TEST_CASE("on a tree, Bethe and TRW give the exact marginals and Z") {
  std::mt19937 random(1);
  constexpr double epsilons[] = {1, 1, 0.05, 20};
  for (int round = 0; round < 120; ++round) {
    INFO("round " << round);
    const FactorGraph model = random_tree({.variables = 7, .forbidden_share = 0.1}, random);
    const Evidence evidence = round % 3 == 0 ? Evidence{{1, 0}, {4, 0}} : Evidence{};
    const SolveOptions options{.epsilon = epsilons[random() % 4],
                               .entropy = round % 2 == 0 ? Entropy::bethe : Entropy::trw,
                               .residual = 1e-9};
    const Enumeration exact(model, evidence, options.epsilon);
    if (!exact.feasible()) continue;
    const GraphSolution solution = solve(model, options, mar, evidence);
    CHECK(solution.summary.stop_reason == StopReason::converged);
    CHECK(largest_difference(solution.marginals, exact.marginals) < 1e-7);
    CHECK(log_z(solution) == Approx(exact.log_z).epsilon(0).margin(1e-6));
  }
}

TEST_CASE("sum-product crosses a long chain in one sweep each way, however it is numbered") {
  constexpr int length = 5000;
  std::vector<int> chain(length);
  std::iota(chain.begin(), chain.end(), 0);
  std::ranges::shuffle(chain, std::mt19937(1));
  FactorGraph model(std::vector<int>(length, 2));
  model.add_factor({chain.front()}, {0, 1});
  for (int k = 1; k < length; ++k) model.add_factor({chain[k - 1], chain[k]}, {0, 30, 30, 0});
  const GraphSolution solution = solve(model, {.epsilon = 1}, mar);
  CHECK(solution.summary.iterations == 2);
  CHECK(solution.marginals[chain.back()][1] == Approx(1 / (1 + std::exp(1))));
}

TEST_CASE("variables in no factor, and models with nothing left to choose, keep their share of Z") {
  FactorGraph model({3, 2, 1});
  model.add_factor({}, {0.5});
  model.add_factor({1, 2}, {1, 2});
  for (const Entropy entropy :
       {Entropy::trw, Entropy::bethe, Entropy::uniform, Entropy::convex_bethe}) {
    for (const Evidence& evidence : {Evidence{}, Evidence{{0, 2}, {1, 1}}}) {
      const GraphSolution solution =
          solve(model, {.epsilon = 1, .entropy = entropy}, mar, evidence);
      const Enumeration exact(model, evidence);
      CHECK(solution.summary.stop_reason == StopReason::converged);
      CHECK(log_z(solution) == Approx(exact.log_z));
      CHECK(largest_difference(solution.marginals, exact.marginals) < 1e-9);
    }
  }
  CHECK(log_z(solve(FactorGraph(), {.epsilon = 1}, mar)) == 0);
}

TEST_CASE("uniform and TRW bound Z from above after any number of sweeps") {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    INFO("round " << round);
    const FactorGraph model =
        random_graph({.factors = 1 + round % 12, .most_order = 4, .forbidden_share = 0.1}, random);
    const Enumeration exact(model);
    if (!exact.feasible()) continue;
    const SolveOptions options{.epsilon = 1,
                               .entropy = round % 3 == 0 ? Entropy::uniform : Entropy::trw,
                               .max_iterations = 1 << random() % 9};
    const GraphSolution solution = solve(model, options, {.task = Task::pr});
    CHECK(solution.log_partition.value_or(LogPartition{}).is_upper_bound);
    CHECK(log_z(solution) >= exact.log_z);
    CHECK(std::isfinite(log_z(solution)));
  }
}

TEST_CASE("a run that is stopped during its set-up still bounds Z") {
  constexpr int length = 300'000;
  FactorGraph chain(std::vector<int>(length, 2));
  for (int i = 1; i < length; ++i) chain.add_factor({i - 1, i}, {0, 1, 1, 0});
  const auto bound =
      solve(chain, {.epsilon = 1, .entropy = Entropy::uniform, .time_limit = 0}, {.task = Task::pr})
          .log_partition.value_or(LogPartition{});
  CHECK(bound.is_upper_bound);
  CHECK(bound.value == Approx(length * std::log(2)));
  CHECK(bound.value >= std::log(2) + (length - 1) * std::log1p(std::exp(-1)));
}

TEST_CASE("θ·b lies between the LP optimum and the ε bound, and the LP bounds hold") {
  const FactorGraph model = ising_grid(4, 3);
  const RegionGraph graph(model);
  const double optimum = lp_optimum(graph);
  for (const Entropy entropy : {Entropy::uniform, Entropy::trw, Entropy::convex_bethe}) {
    for (const double distance : {20.0, 3.0, 0.1}) {
      INFO(name(entropy) << " within " << distance);
      const double epsilon =
          epsilon_for_distance(graph, counting_numbers(graph, entropy), distance);
      const Summary summary = solve(model, {.epsilon = epsilon, .entropy = entropy}, mar).summary;
      const double expected = summary.expected_energy.value_or(NAN);
      CHECK(summary.stop_reason == StopReason::converged);
      CHECK(summary.epsilon_bound.value_or(NAN) == Approx(distance));
      CHECK(expected >= optimum - 1e-4);
      CHECK(expected <= optimum + distance);
      CHECK(summary.lower_bound <= optimum);
      CHECK(summary.lp_upper_bound.value_or(NAN) >= optimum);
      CHECK(summary.lp_upper_bound.value_or(NAN) <= expected + 1e-3);
    }
  }
}

TEST_CASE("repaired beliefs cost at least the LP optimum, however unfinished") {
  std::mt19937 random(3);
  for (int round = 0; round < 60; ++round) {
    const RegionGraph graph(
        random_graph({.factors = 12, .forbidden_share = round % 2 * 0.03}, random));
    const double optimum = lp_optimum(graph);
    if (std::isinf(optimum)) continue;
    const SolveOptions options{.epsilon = 0.05, .max_iterations = 1 + round};
    const Summary summary =
        solve(graph, counting_numbers(graph, Entropy::uniform), options, mar).summary;
    CHECK(summary.lp_upper_bound.value_or(NAN) >= optimum - 1e-9);
  }
}

TEST_CASE("the ε bound needs its conditional terms") {
  // Nearly all of the entropy is conditional, and only a constant's worth is not.
  FactorGraph model({2, 8});
  std::vector<double> table(16, 1);
  table[0] = table[8] = 0;
  model.add_factor(std::array{0, 1}, table);
  const RegionGraph graph(model);
  const CountingNumbers numbers{.regions = {0, 0, 0.01}, .links = {1, 0}};
  const Summary summary = solve(graph, numbers, {.epsilon = 1}, mar).summary;
  CHECK(summary.expected_energy.value_or(NAN) > 10 * 0.01 * std::log(16));
  CHECK(summary.epsilon_bound.value_or(NAN) == Approx(0.01 * std::log(16) + std::log(8)));
}

TEST_CASE("conditional entropies and their short form have one optimum") {
  std::mt19937 random(4);
  for (int round = 0; round < 12; ++round) {
    INFO("round " << round);
    const RegionGraph graph(random_graph({.least_order = 1, .scale = 1}, random));
    const CountingNumbers convex =
        counting_numbers(graph, round % 2 == 0 ? Entropy::trw : Entropy::convex_bethe);
    const SolveOptions options{.epsilon = 1, .residual = 1e-8};
    const GraphSolution slow = solve(graph, convex, options, mar);
    const GraphSolution fast = solve(graph, net_numbers(graph, convex), options, mar);
    CHECK(slow.summary.stop_reason == StopReason::converged);
    CHECK(largest_difference(slow.marginals, fast.marginals) < 1e-6);
    CHECK(log_z(slow) == Approx(log_z(fast)).epsilon(0).margin(1e-6));
  }
}

TEST_CASE("with a junction tree's regions and Kikuchi's numbers, a loopy grid is exact") {
  FactorGraph model({2, 3, 2, 2, 2, 3});
  RegionGraph graph(model.sizes());
  std::mt19937 random(5);
  const std::vector<std::vector<int>> squares{{0, 1, 3, 4}, {4, 5, 1, 2}};
  const int shared = graph.add_region(std::array{4, 1});
  for (const std::vector<int>& square : squares) {
    add_random_factor(model, square, {.forbidden_share = 0.3}, random);
    const int region = graph.add_region(square);
    graph.add_energies(region, model.energies(model.factor_count() - 1));
    graph.add_link(shared, region);
    for (const int variable : square) graph.add_link(variable, region);
  }
  const CountingNumbers kikuchi{.regions = {0, 0, 0, 0, 0, 0, -1, 1, 1}};
  const GraphSolution solution = solve(graph, kikuchi, {.epsilon = 1, .residual = 1e-9}, mar);
  const Enumeration exact(model);
  CHECK(largest_difference(solution.marginals, exact.marginals) < 1e-7);
  CHECK(log_z(solution) == Approx(exact.log_z));
}

TEST_CASE("sum-product that oscillates says so, and damping can settle it") {
  const auto reason = [](const FactorGraph& model, std::optional<double> damping) {
    const SolveOptions options{.epsilon = 1, .entropy = Entropy::bethe};
    const Summary summary =
        solve(model, options, {.task = Task::mar, .anneal = false, .damping = damping}).summary;
    CHECK((summary.residual.value_or(NAN) <= 1e-6) ==
          (summary.stop_reason == StopReason::converged));
    CHECK(!summary.epsilon_bound);
    return summary.stop_reason;
  };
  int rescued = 0;
  for (int seed = 0; seed < 12; ++seed) {
    const FactorGraph model = ising_grid(5, seed, 0.1, 2);
    if (reason(model, 0) == StopReason::converged) continue;
    rescued += reason(model, std::nullopt) == StopReason::converged ? 1 : 0;
  }
  CHECK(rescued >= 3);
  CHECK(reason(ising_grid(8, 1, 0.1, 10), std::nullopt) == StopReason::stalled);
}

TEST_CASE("sum-product's second start finds the heavier of two modes") {
  // The sweep meets the weak fields first, and carries their verdict across the grid.
  constexpr int side = 4;
  FactorGraph model(std::vector<int>(side * side, 2));
  for (int k = 0; k < side * side; ++k) {
    model.add_factor({k}, {0, k < side ? 1.5 : k < 3 * side ? 0 : -2.5});
    if ((k + 1) % side != 0) model.add_factor({k, k + 1}, {0, 4, 4, 0});
    if (k + side < side * side) model.add_factor({k, k + side}, {0, 4, 4, 0});
  }
  const Enumeration exact(model);
  const auto error = [&](bool anneal) {
    const GraphSolution solution =
        solve(model, {.epsilon = 1}, {.task = Task::mar, .anneal = anneal});
    return largest_difference(solution.marginals, exact.marginals);
  };
  CHECK(error(false) > 0.9);
  CHECK(error(true) < 0.05);
}

TEST_CASE("marginals at ε = 0 are sure of the best labeling") {
  const GraphSolution solution = solve(ising_grid(3, 1), {}, mar);
  for (int variable = 0; variable < 9; ++variable) {
    CHECK(solution.marginals[variable][solution.labeling[variable]] == 1);
  }
}

}  // namespace normprod::testing
