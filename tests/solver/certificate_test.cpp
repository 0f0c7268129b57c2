// The free energy and its bound, against the optimum that the reference converges to.

#include <normprod/solver/graph_solver.h>
#include <normprod/solver/grid_solver.h>
#include <normprod/solver/reference.h>

#include "each_instruction_set.h"
#include "oracles/random_grid.h"

namespace normprod::testing {
namespace {

double least_free_energy(const RegionGraph& graph, const CountingNumbers& numbers, double epsilon) {
  ReferenceNormProduct reference(graph, numbers);
  for (int sweep = 0; sweep < 600; ++sweep) reference.sweep(epsilon);
  return reference.dual(epsilon);
}

/// The rows and the columns in convex form: each chain is rooted at each of its edges in turn.
CountingNumbers rooted_chains(const GridMrf& grid, const RegionGraph& graph) {
  constexpr double root_share = 0.5;
  CountingNumbers numbers{std::vector<double>(graph.region_count()),
                          std::vector<double>(graph.link_count())};
  for (int link = 0; link < graph.link_count(); ++link) {
    const auto [pixel, edge] = graph.links()[link];
    const std::span<const int> ends = graph.regions().scope(edge);
    const bool across = ends[1] == ends[0] + 1;
    const int edges = (across ? grid.width : grid.height) - 1;
    const int place = across ? ends[0] % grid.width : ends[0] / grid.width;
    numbers.regions[edge] = root_share / edges;
    numbers.links[link] = root_share * (pixel == ends[0] ? place : edges - 1 - place) / edges;
  }
  return numbers;
}

void check_bracket(const Summary& summary, double optimum, double widest) {
  const double lower = summary.free_energy_bound.value_or(NAN);
  const double upper = summary.free_energy.value_or(NAN);
  CHECK(lower <= optimum + 1e-9);
  CHECK(upper >= optimum - 1e-9);
  CHECK(upper - lower < widest);
}

}  // namespace

TEST_CASE(
    "on a grid the least free energy is bracketed after any iteration, and in the end narrowly") {
  std::mt19937 random(1);
  for (int round = 0; round < 18; ++round) {
    const GridMrf grid =
        random_grid({round == 1 ? 1 : 3, 3 + round % 2, 2 + round % 4, round % 3}, random);
    const RegionGraph graph(to_factor_graph(grid));
    const Entropy entropy = round % 2 == 0 ? Entropy::trw : Entropy::uniform;
    const double epsilon = round % 4 < 2 ? 0.7 : 3;
    const double optimum = least_free_energy(
        graph,
        entropy == Entropy::trw ? rooted_chains(grid, graph) : counting_numbers(graph, entropy),
        epsilon);
    INFO("round " << round);
    for_each_instruction_set([&] {
      for (const int limit : {1, 3, 9}) {
        const SolveOptions options{
            .epsilon = epsilon, .entropy = entropy, .free_energy_gap = 0, .max_iterations = limit};
        check_bracket(solve(grid, options).summary, optimum, INFINITY);
      }
      check_bracket(solve(grid, {.epsilon = epsilon, .entropy = entropy, .residual = 1e-7}).summary,
                    optimum, 1e-4);
    });
  }
}

TEST_CASE("on a graph likewise, under each convex entropy") {
  std::mt19937 random(2);
  for (int round = 0; round < 6; ++round) {
    const FactorGraph model = to_factor_graph(random_grid({2, 2, 3}, random));
    const RegionGraph graph(model);
    const Entropy entropy = round % 2 == 0 ? Entropy::trw : Entropy::uniform;
    const double optimum = least_free_energy(graph, counting_numbers(graph, entropy), 0.8);
    for (const int limit : {1, 3, 10'000}) {
      const SolveOptions options{.epsilon = 0.8, .entropy = entropy, .max_iterations = limit};
      check_bracket(solve(model, options, {.task = Task::mar}).summary, optimum,
                    limit > 3 ? 1e-4 : INFINITY);
    }
  }
}

TEST_CASE("both solvers stop on the free energy's gap, with forbidden labels too") {
  std::mt19937 random(3);
  const GridMrf grid = random_grid({40, 35, 5, 1, 4, 1, 0.1}, random);
  const auto run = [&](bool as_graph, double gap) {
    const SolveOptions options{
        .epsilon = 1, .entropy = Entropy::trw, .free_energy_gap = gap, .residual = 0};
    const Summary summary = as_graph
                                ? solve(to_factor_graph(grid), options, {.task = Task::mar}).summary
                                : solve(grid, options).summary;
    CHECK(summary.stop_reason == StopReason::gap);
    CHECK(summary.free_energy_gap().value_or(NAN) <= gap);
    return summary.iterations;
  };
  for (const bool as_graph : {false, true}) CHECK(run(as_graph, 0.03) < run(as_graph, 1e-5));
  CHECK_FALSE(solve(grid, {.epsilon = 1, .entropy = Entropy::bethe, .max_iterations = 2})
                  .summary.free_energy);
}

}  // namespace normprod::testing
