// The two tuned solvers against each other, with forbidden labels and at temperatures too low for
// the reference.
#include <normprod/solver/graph_solver.h>
#include <normprod/solver/grid_solver.h>

#include "catch.h"
#include "oracles/grid_numbers.h"
#include "oracles/random_grid.h"

namespace normprod::testing {

TEST_CASE("a grid's factor graph has its energies") {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    const GridMrf grid = random_grid({1 + round % 4, 1 + round % 3, 4, round % 2 * 3}, random);
    Labeling states;
    GridLabeling labels;
    for (std::size_t pixel = 0; pixel < grid.pixels(); ++pixel) {
      states.push_back(static_cast<int>(random() % 4));
      labels.push_back(grid.offset(pixel) + states.back());
    }
    CHECK(energy(to_factor_graph(grid), states) == Approx(energy(grid, labels)));
  }
}

TEST_CASE("both solvers give the same beliefs, for each ε and entropy") {
  std::mt19937 random(2);
  for (const Entropy entropy : {Entropy::trw, Entropy::uniform, Entropy::bethe}) {
    for (const double epsilon : {0.01, 0.1, 1.0, 10.0}) {
      for (int round = 0; round < 6; ++round) {
        INFO(name(entropy) << " at " << epsilon << ", round " << round);
        // Weak edges leave belief propagation only one fixed point.
        const double weight = entropy == Entropy::bethe ? 0.1 * std::min(epsilon, 3.0) : 0.7;
        const GridMrf grid =
            random_grid({round == 0 ? 1 : 4, 3, 5, round % 2, 4, weight, 0.1}, random);
        const RegionGraph graph(to_factor_graph(grid));
        const SolveOptions options{.epsilon = epsilon, .entropy = entropy};
        const GridSolution tuned = solve(grid, options, {.beliefs = true});
        const GraphSolution plain =
            solve(graph, grid_numbers(grid, graph, entropy), {.epsilon = epsilon, .residual = 1e-8},
                  {.task = Task::mar});
        double largest = 0;
        for (std::size_t k = 0; k < tuned.beliefs.size(); ++k) {
          largest = std::max(std::abs(tuned.beliefs[k] - plain.marginals[k / 5][k % 5]), largest);
        }
        CAPTURE(name(tuned.summary.stop_reason), name(plain.summary.stop_reason));
        CHECK(largest < 1e-3);
        CHECK(tuned.summary.expected_energy.value_or(NAN) ==
              Approx(plain.summary.expected_energy.value_or(NAN)).epsilon(0).margin(1e-3));
      }
    }
  }
}

TEST_CASE("at ε = 0 and just above, both solvers reach the same bound") {
  std::mt19937 random(3);
  for (const Entropy entropy : {Entropy::trw, Entropy::uniform, Entropy::bethe}) {
    for (int round = 0; round < 12; ++round) {
      INFO(name(entropy) << ", round " << round);
      // Max-product is only sure to converge on a chain.
      const int width = entropy == Entropy::bethe ? 1 : 5;
      const GridMrf grid = random_grid({width, 5, 4, round % 3, 4, 1, 0.1}, random);
      const RegionGraph graph(to_factor_graph(grid));
      const SolveOptions options{
          .epsilon = round % 2 == 0 ? 0 : 1e-15, .entropy = entropy, .relative_gap = 0};
      const Summary tuned = solve(grid, options).summary;
      const Summary plain = solve(graph, grid_numbers(grid, graph, entropy), options).summary;
      CHECK(tuned.lower_bound == Approx(plain.lower_bound).epsilon(0).margin(1e-3));
      CHECK(tuned.lower_bound <= plain.energy + 1e-9);
      CHECK(plain.lower_bound <= tuned.energy + 1e-9);
    }
  }
}

}  // namespace normprod::testing
