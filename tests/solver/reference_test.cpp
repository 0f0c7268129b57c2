// The plain norm-product against brute force, and both tuned solvers against it.

#include <normprod/solver/graph_solver.h>
#include <normprod/solver/grid_solver.h>
#include <normprod/solver/reference.h>

#include "catch.h"
#include "oracles/graph_enumeration.h"
#include "oracles/grid_numbers.h"
#include "oracles/random_grid.h"

namespace normprod::testing {
namespace {

using Marginals = std::vector<std::vector<double>>;

ReferenceNormProduct after_sweeps(int sweeps, const RegionGraph& graph,
                                  const CountingNumbers& numbers, double epsilon) {
  ReferenceNormProduct reference(graph, numbers);
  for (int sweep = 0; sweep < sweeps; ++sweep) reference.sweep(epsilon);
  return reference;
}

Marginals marginals_of(const ReferenceNormProduct& reference, int variables, double epsilon) {
  Marginals marginals(variables);
  for (int i = 0; i < variables; ++i) marginals[i] = reference.belief(i, epsilon);
  return marginals;
}

}  // namespace

TEST_CASE("the reference is exact on a tree, and with convex numbers never lowers its dual") {
  std::mt19937 random(1);
  for (int round = 0; round < 10; ++round) {
    const FactorGraph tree = random_tree({}, random);
    const RegionGraph graph(tree);
    const Enumeration exact(tree, {}, 0.7);
    const auto bethe = after_sweeps(20, graph, counting_numbers(graph, Entropy::bethe), 0.7);
    CHECK(largest_difference(marginals_of(bethe, tree.variable_count(), 0.7), exact.marginals) <
          1e-9);

    const double epsilon = round % 2 * 0.7;
    ReferenceNormProduct convex(graph, counting_numbers(graph, Entropy::trw));
    for (int sweep = 0; sweep < 20; ++sweep) {
      const double before = convex.dual(epsilon);
      convex.sweep(epsilon);
      CHECK(convex.dual(epsilon) >= before - 1e-12);
    }
    CHECK(convex.dual(0) <= exact.least_energy + 1e-12);
  }
}

TEST_CASE("the graph solver reaches the reference's beliefs and its bound on Z") {
  std::mt19937 random(2);
  for (int round = 0; round < 9; ++round) {
    const FactorGraph model = to_factor_graph(random_grid({3, 2, 3, round % 2}, random));
    const RegionGraph graph(model);
    const Entropy entropy =
        std::array{Entropy::uniform, Entropy::trw, Entropy::convex_bethe}[round % 3];
    const auto reference = after_sweeps(1500, graph, counting_numbers(graph, entropy), 1);
    const GraphSolution tuned =
        solve(model, {.epsilon = 1, .entropy = entropy, .residual = 1e-9}, {.task = Task::mar});
    INFO("round " << round);
    CHECK(largest_difference(tuned.marginals, marginals_of(reference, 6, 1)) < 1e-5);
    CHECK(tuned.log_partition.value_or(LogPartition{}).value ==
          Approx(-reference.dual(1)).margin(1e-5));
  }
}

TEST_CASE("the grid solver reaches the reference's beliefs, under each entropy and update") {
  std::mt19937 random(3);
  for (int round = 0; round < 18; ++round) {
    const auto entropy = static_cast<Entropy>(round % 3);
    // Weak edges leave belief propagation only one fixed point.
    const GridMrf grid =
        random_grid({4, 3, 4, round % 2, 4, entropy == Entropy::bethe ? 0.1 : 0.7}, random);
    const RegionGraph graph(to_factor_graph(grid));
    const auto reference = after_sweeps(200, graph, grid_numbers(grid, graph, entropy), 1);
    const GridSolution tuned = solve(grid, {.epsilon = 1, .entropy = entropy},
                                     {.beliefs = true, .update = static_cast<Update>(round / 6)});
    Marginals beliefs(12);
    for (int k = 0; k < 48; ++k) beliefs[k / 4].push_back(tuned.beliefs[k]);
    INFO("round " << round);
    CHECK(largest_difference(beliefs, marginals_of(reference, 12, 1)) < 1e-4);
  }
}

TEST_CASE("both solvers' bounds lie where the reference puts the LP optimum") {
  std::mt19937 random(4);
  for (int round = 0; round < 6; ++round) {
    const GridMrf grid = random_grid({3, 3, 3, round % 2}, random);
    const RegionGraph graph(to_factor_graph(grid));
    const CountingNumbers numbers = counting_numbers(graph, Entropy::uniform);
    ReferenceNormProduct reference(graph, numbers);
    for (int sweep = 0; sweep < 1500; ++sweep) reference.sweep(std::pow(1e-4, sweep / 1500.0));
    for (const Summary& summary : {solve(grid, {.relative_gap = 0}).summary,
                                   solve(to_factor_graph(grid), {.relative_gap = 0}).summary}) {
      CHECK(summary.lower_bound == Approx(reference.dual(0)).epsilon(0).margin(2e-3));
    }
  }
}

}  // namespace normprod::testing
