// The task map: bounds, decoding, local search, regions, and stopping.
#include <normprod/solver/graph_solver.h>

#include "catch.h"
#include "experiments/local_lp.h"
#include "graph/rounding/elimination.h"
#include "graph/traversal.h"
#include "ising.h"
#include "oracles/graph_enumeration.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <thread>

namespace normprod::testing {
namespace {

constexpr Entropy entropies[] = {Entropy::trw, Entropy::bethe, Entropy::uniform,
                                 Entropy::convex_bethe};

/// Neighbours on a ring must differ, or pay `cost`.
FactorGraph odd_ring(int length, double cost) {
  FactorGraph model(std::vector<int>(length, 2));
  for (int k = 0; k < length; ++k) model.add_factor({k, (k + 1) % length}, {cost, 0, 0, cost});
  return model;
}

}  // namespace

TEST_CASE("with zeros and evidence, the bound is below the optimum, and the search finds that") {
  std::mt19937 random(1);
  constexpr double epsilons[] = {0, 0, 1e-15, 0.01, 1};
  int infeasible = 0;
  for (int round = 0; round < 300; ++round) {
    INFO("round " << round);
    const FactorGraph model =
        random_graph({.factors = 10, .forbidden_share = 0.1 * (round % 4)}, random);
    const Evidence evidence = round % 3 == 0 ? Evidence{{2, model.size(2) - 1}} : Evidence{};
    const SolveOptions options{.epsilon = epsilons[random() % 5],
                               .entropy = entropies[random() % 4],
                               .relative_gap = 0,
                               .max_iterations = 200};
    const GraphOptions graph_options{.tighten = round % 2 == 0};
    const Enumeration exact(model, evidence);
    if (!exact.feasible()) {
      CHECK_THROWS_AS(solve(model, options, graph_options, evidence), InfeasibleModel);
      ++infeasible;
      continue;
    }
    const GraphSolution solution = solve(model, options, graph_options, evidence);
    CHECK(solution.summary.energy == energy(model, solution.labeling));
    CHECK(solution.summary.energy == Approx(exact.least_energy).margin(1e-9));
    for (const TracePoint& point : solution.summary.trace) {
      REQUIRE(point.lower_bound <= exact.least_energy);
    }
    for (const Observation& seen : evidence) CHECK(solution.labeling[seen.variable] == seen.state);
  }
  CHECK(infeasible > 10);
}

TEST_CASE("extreme energies and temperatures give no NaN and no wrong bound") {
  std::mt19937 random(2);
  constexpr double scales[] = {1e-300, 1e-12, 1, 1e12, 1e99};
  constexpr double epsilons[] = {0, 5e-324, 1e-15, 1, 1e15, 1e100};
  for (int round = 0; round < 400; ++round) {
    INFO("round " << round);
    FactorGraph model =
        random_graph({.scale = scales[random() % 5], .forbidden_share = 0.05}, random);
    add_random_factor(model, {0, 3}, {.scale = scales[random() % 5]}, random);
    const SolveOptions options{.epsilon = epsilons[random() % 6],
                               .entropy = entropies[random() % 4],
                               .max_iterations = 120};
    const Task task = round % 2 == 0 ? Task::map : Task::mar;
    const Enumeration exact(model, {}, options.epsilon);
    if (!exact.feasible()) continue;
    const GraphSolution solution = solve(model, options, {.task = task, .tighten = round % 4 == 0});
    const Summary& summary = solution.summary;
    CHECK(std::isfinite(summary.energy));
    CHECK(std::isfinite(summary.lower_bound));
    CHECK(summary.lower_bound <= exact.least_energy);
    CHECK(summary.lp_upper_bound.value_or(NAN) >= summary.lower_bound);
    CHECK(std::isfinite(summary.expected_energy.value_or(0) + summary.residual.value_or(0)));
    for (const std::vector<double>& marginal : solution.marginals) {
      CHECK(std::reduce(marginal.begin(), marginal.end()) == Approx(1));
    }
    if (solution.log_partition && solution.log_partition->is_upper_bound) {
      CHECK(solution.log_partition->value >= exact.log_z);
    }
  }
}

TEST_CASE("a huge cost in place of infinity does not spoil the bound") {
  FactorGraph model({3, 3, 3});
  model.add_factor({0}, {1e12, 1, 2});
  model.add_factor({0, 1}, {0, 1, 1, 1, 0, 1e12, 1, 1, 0});
  model.add_factor({1, 2}, {1e12, 1e12, 1e12, 3, 2, 4, 0, 1, 1});
  const Summary summary = solve(model, {.relative_gap = 1e-6}).summary;
  CHECK(summary.energy == 2);
  CHECK(summary.stop_reason == StopReason::gap);
}

TEST_CASE("annealing reaches the LP optimum with each convex entropy") {
  std::mt19937 random(3);
  for (int round = 0; round < 36; ++round) {
    INFO("round " << round);
    FactorGraph model = ising_grid(4, round);
    if (round % 2 == 0) {
      // Distinct scopes, as merging factors would tighten the LP.
      model = FactorGraph(std::vector<int>(9, 3));
      for (int k = 0; k < 9; ++k) {
        add_random_factor(model, {k, (k + 1) % 9}, {}, random);
        add_random_factor(model, {k, (k + 2) % 9, (k + 5) % 9}, {.forbidden_share = 0.1}, random);
      }
    }
    const Entropy entropy =
        std::array{Entropy::uniform, Entropy::trw, Entropy::convex_bethe}[round % 3];
    const SolveOptions options{
        .epsilon = round % 4 < 2 ? 0 : 1e-15, .entropy = entropy, .relative_gap = 0};
    const Summary summary = solve(model, options, {.polish = false}).summary;
    const double optimum = lp_optimum(RegionGraph(model));
    CHECK(summary.lower_bound == Approx(optimum).epsilon(0).margin(1e-4));
    CHECK(summary.lower_bound <= optimum + 1e-9);
    CHECK(summary.lp_upper_bound.value_or(NAN) >= optimum - 1e-9);
  }
}

TEST_CASE("convex max-product alone can stall short of the LP optimum, and annealing gets past") {
  std::mt19937 random(4);
  int stalls = 0;
  for (int round = 0; round < 10; ++round) {
    const RegionGraph graph(random_graph({10, 25, 4, 2, 2}, random));
    const double optimum = lp_optimum(graph);
    const auto bound = [&](const GraphOptions& graph_options) {
      return solve(graph, convex_max_product_numbers(graph), {.relative_gap = 0}, graph_options)
          .summary.lower_bound;
    };
    stalls += bound({.polish = false, .anneal = false, .damping = 0}) < optimum - 1e-3 ? 1 : 0;
    CHECK(bound({.polish = false}) == Approx(optimum).epsilon(0).margin(1e-4));
  }
  CHECK(stalls > 0);
}

TEST_CASE("max-product is exact on a tree, ties included, and proves it") {
  std::mt19937 random(5);
  for (int round = 0; round < 40; ++round) {
    FactorGraph model = random_tree({.variables = 8}, random);
    for (int factor = 0; factor < model.factor_count(); ++factor) {
      for (double& energy : model.energies(factor)) energy = std::round(energy / 2) + 5;
    }
    const Summary summary =
        solve(model, {.entropy = Entropy::bethe, .relative_gap = 1e-9}, {.polish = false}).summary;
    CHECK(summary.energy == Enumeration(model).least_energy);
    CHECK(summary.stop_reason == StopReason::gap);
  }
}

TEST_CASE("region norm-product on the unit squares reaches their LP's optimum") {
  for (int seed = 0; seed < 5; ++seed) {
    RegionGraph graph(ising_grid(5, seed, 0.1));
    const double loose = lp_optimum(graph);
    add_unit_squares(graph, 5, 5);
    CHECK(graph.region_count() == 25 + 40 + 16);
    CHECK(graph.link_count() == 2 * 40 + 4 * 16);
    const Summary summary = solve(graph, counting_numbers(graph, Entropy::uniform),
                                  {.relative_gap = 0}, {.polish = false})
                                .summary;
    CHECK(summary.lower_bound == Approx(lp_optimum(graph)).epsilon(0).margin(1e-4));
    CHECK(summary.lower_bound > loose + 1);
  }
}

TEST_CASE("tightening closes the gap") {
  const auto closes = [](const FactorGraph& model, Entropy entropy = Entropy::uniform) {
    const GraphSolution solution =
        solve(model, {.entropy = entropy, .relative_gap = 1e-6}, {.tighten = true});
    CHECK(lp_optimum(RegionGraph(model)) < solution.summary.energy - 0.01);
    CHECK(solution.summary.stop_reason == StopReason::gap);
    return solution.added_regions;
  };
  SECTION("of frustrated grids, from any entropy") {
    for (int seed = 0; seed < 8; ++seed) closes(ising_grid(5, seed, 0.1), entropies[seed % 4]);
  }
  SECTION("of a triangle, with one region") { CHECK(closes(odd_ring(3, 1)) == 1); }
  SECTION("of a long ring") { closes(odd_ring(31, 1)); }
  SECTION("of factors that share two variables") {
    FactorGraph model({2, 2, 2, 2});
    model.add_factor({0, 1, 2}, {0, 0, 1, 1, 1, 1, 0, 0});
    model.add_factor({0, 1, 3}, {1, 1, 0, 0, 0, 0, 1, 1});
    closes(model);
  }
}

TEST_CASE("infeasibility that arc consistency cannot see is found, for each task") {
  for (const Task task : {Task::map, Task::mar, Task::pr}) {
    CHECK_THROWS_AS(solve(odd_ring(9, HUGE_VAL), {.epsilon = 1}, {.task = task}), InfeasibleModel);
  }
}

TEST_CASE("decoding finds a planted colouring") {
  std::mt19937 random(6);
  constexpr int count = 150;
  FactorGraph model(std::vector<int>(count, 3));
  while (model.factor_count() < 2.4 * count) {
    const int a = static_cast<int>(random() % count);
    const int b = static_cast<int>(random() % count);
    if (a % 3 != b % 3) model.add_factor({a, b}, {HUGE_VAL, 0, 0, 0, HUGE_VAL, 0, 0, 0, HUGE_VAL});
  }
  CHECK(solve(model).summary.energy == 0);
}

TEST_CASE("elimination finds a patch's best states, given the rest") {
  std::mt19937 random(7);
  for (int round = 0; round < 50; ++round) {
    const FactorGraph model = random_graph({.variables = 8, .factors = 14}, random);
    Labeling labeling(8);
    labeling[4] = model.size(4) - 1;
    const auto factors = graph::factors_by_variable(model, [](int /*factor*/) { return true; });
    for (const Observation& best : eliminate(model, factors, {7, 0, 2, 3, 5, 6}, labeling).best) {
      labeling[best.variable] = best.state;
    }
    const Enumeration exact(model, {{1, 0}, {4, labeling[4]}});
    CHECK(energy(model, labeling) == Approx(exact.least_energy));
  }
}

TEST_CASE("a graph's result is the same on any number of threads") {
  std::mt19937 random(8);
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 5);
  for (const FactorGraph& model :
       {ising_grid(72, 1), random_graph({1500, 3000, 6, 2, 3}, random)}) {
    for (const Task task : {Task::map, Task::mar}) {
      const auto run = [&](int threads) {
        const SolveOptions options{.epsilon = task == Task::map ? 0.0 : 1.0, .max_iterations = 45};
        return tbb::task_arena(threads).execute(
            [&] { return solve(model, options, {.task = task, .tighten = true}); });
      };
      const GraphSolution one = run(1);
      const GraphSolution many = run(5);
      CHECK(one.labeling == many.labeling);
      CHECK(one.marginals == many.marginals);
      CHECK(one.summary.lower_bound == many.summary.lower_bound);
      CHECK(one.summary.expected_energy == many.summary.expected_energy);
    }
  }
}

TEST_CASE("a graph run that is cut short still gives a labeling and true bounds") {
  const FactorGraph model = ising_grid(4, 1, 0.1);
  const Enumeration exact(model);
  for (const Task task : {Task::map, Task::pr}) {
    const auto stops = [&](SolveOptions options) {
      options.epsilon = task == Task::map ? 0 : 1;
      options.entropy = Entropy::trw;
      const GraphSolution solution = solve(model, options, {.task = task});
      CHECK(solution.summary.energy == energy(model, solution.labeling));
      CHECK(solution.summary.lower_bound <= exact.least_energy);
      CHECK(solution.log_partition.value_or(LogPartition{HUGE_VAL}).value >= exact.log_z);
      return solution.summary.stop_reason;
    };
    CHECK(stops({.max_iterations = 1}) == StopReason::iterations);
    CHECK(stops({.time_limit = 0}) == StopReason::time);
    CHECK(stops({.keep_going = [](const TracePoint& at) { return at.iteration < 3; }}) ==
          StopReason::interrupted);
    // So slow to answer that no finishing is done.
    CHECK(stops({.keep_going = [](const TracePoint& /*at*/) {
            std::this_thread::sleep_for(std::chrono::milliseconds(300));
            return false;
          }}) == StopReason::interrupted);
  }
}

TEST_CASE("a bad graph or bad options are refused, with the cause") {
  FactorGraph model({2, 3});
  CHECK_THROWS_WITH(FactorGraph({2, 0}), ContainsSubstring("variable 1 has 0 states"));
  CHECK_THROWS_WITH(model.add_factor({0, 2}, {}), ContainsSubstring("no variable 2"));
  CHECK_THROWS_WITH(model.add_factor({0, 0}, {}), ContainsSubstring("twice"));
  CHECK_THROWS_WITH(model.add_factor({1}, {0, 0}), ContainsSubstring("need 3"));
  CHECK_THROWS_WITH(model.add_factor({0}, {0, NAN}), ContainsSubstring("nan"));
  CHECK_THROWS_WITH(model.add_factor({0}, {0, -HUGE_VAL}), ContainsSubstring("-inf"));
  CHECK_THROWS_WITH(solve(model, {}, {}, {{0, 2}}), ContainsSubstring("no state 2"));
  CHECK_THROWS_WITH(solve(model, {}, {.task = Task::pr}), ContainsSubstring("epsilon"));
  CHECK_THROWS_WITH(solve(model, {}, {.damping = 1}), ContainsSubstring("damping"));
  CHECK_THROWS_WITH(RegionGraph(model).add_link(0, 1), ContainsSubstring("parent must hold"));
}

}  // namespace normprod::testing
