// The pairwise solver at ε > 0, against brute force, the plain norm-product and the grid solver.

#include <normprod/solver/grid_solver.h>
#include <normprod/solver/pairwise_solver.h>
#include <normprod/solver/reference.h>

#include "each_instruction_set.h"
#include "oracles/graph_enumeration.h"
#include "oracles/random_pairwise.h"

namespace normprod::testing {
namespace {

using Tables = std::vector<std::vector<double>>;

Tables tables_of(std::span<const float> beliefs, int labels) {
  Tables tables;
  for (; !beliefs.empty(); beliefs = beliefs.subspan(labels))
    tables.emplace_back(beliefs.begin(), beliefs.begin() + labels);
  return tables;
}

/// An edge counts for the least even share of those after its first node, and before its last.
CountingNumbers chain_numbers(const RegionGraph& graph, int nodes) {
  std::vector<int> after(nodes);
  std::vector<int> before(nodes);
  for (int edge = nodes; edge < graph.region_count(); ++edge) {
    ++after[std::ranges::min(graph.regions().scope(edge))];
    ++before[std::ranges::max(graph.regions().scope(edge))];
  }
  CountingNumbers numbers{std::vector<double>(graph.region_count(), 1)};
  for (const auto [node, edge] : graph.links()) {
    const auto [first, last] = std::ranges::minmax(graph.regions().scope(edge));
    numbers.regions[node] -= numbers.regions[edge] = 1.0 / std::max(after[first], before[last]);
  }
  return numbers;
}

void check_bracket(const Summary& summary, double lowest, double highest) {
  CHECK(summary.free_energy_bound.value_or(NAN) <= highest + 1e-9);
  CHECK(summary.free_energy.value_or(NAN) >= lowest - 1e-9);
}

}  // namespace

TEST_CASE("on a tree, sum-product gives the marginals and the expected energy") {
  std::mt19937 random(1);
  for (int round = 0; round < 15; ++round) {
    OwnedPairwise tree(6, random_branches(6, random), 2 + round % 4, static_cast<Prices>(round % 5),
                       random);
    tree.costs[1] = HUGE_VAL;
    const double epsilon = std::array{0.03, 0.7, 5.0}.at(round % 3);
    const auto log_z = [&](double coldness) {
      return Enumeration(tree.factor_graph(), {}, 1 / coldness).log_z;
    };
    const double expected = (log_z(1 / epsilon - 1e-5) - log_z(1 / epsilon + 1e-5)) / 2e-5;
    const Enumeration exact(tree.factor_graph(), {}, epsilon);
    INFO("round " << round);
    for_each_instruction_set([&] {
      const PairwiseSolution found =
          solve(tree.problem(), {.epsilon = epsilon, .entropy = Entropy::bethe}, {.beliefs = true});
      CHECK(largest_difference(tables_of(found.beliefs, tree.labels), exact.marginals) < 1e-5);
      CHECK(found.beliefs[1] == 0);
      CHECK(found.summary.expected_energy.value_or(NAN) == Approx(expected).margin(1e-3));
    });
  }
}

TEST_CASE("beliefs are the plain norm-product's, and its free energy is bracketed throughout") {
  std::mt19937 random(2);
  for (int round = 0; round < 20; ++round) {
    if (static_cast<Prices>(round % 5) == Prices::forbidding_matrix) continue;
    const OwnedPairwise model = tiny_pairwise(round, 2 + round % 3, random);
    const RegionGraph graph(model.factor_graph());
    const double epsilon = round % 2 == 0 ? 0.8 : 3;
    for (const Entropy entropy : {Entropy::uniform, Entropy::trw}) {
      // An edge list's chains follow an order of the solver's own.
      if (entropy == Entropy::trw && !model.lattice) continue;
      ReferenceNormProduct reference(graph, entropy == Entropy::trw
                                                ? chain_numbers(graph, model.nodes)
                                                : counting_numbers(graph, entropy));
      for (int sweep = 0; sweep < 500; ++sweep) reference.sweep(epsilon);
      Tables wanted;
      for (int node = 0; node < model.nodes; ++node)
        wanted.push_back(reference.belief(node, epsilon));
      INFO("round " << round << ", " << name(entropy));
      for_each_instruction_set([&] {
        const PairwiseSolution found =
            solve(model.problem(), {.epsilon = epsilon, .entropy = entropy, .residual = 1e-7},
                  {.beliefs = true});
        CHECK(largest_difference(tables_of(found.beliefs, model.labels), wanted) < 1e-4);
        const double lower = found.summary.free_energy_bound.value_or(NAN);
        const double upper = found.summary.free_energy.value_or(NAN);
        CHECK(upper - lower < 1e-3);
        if (entropy == Entropy::uniform)
          check_bracket(found.summary, reference.dual(epsilon), reference.dual(epsilon));
        for (const int limit : {1, 3, 9})
          check_bracket(solve(model.problem(),
                              {.epsilon = epsilon, .entropy = entropy, .max_iterations = limit})
                            .summary,
                        lower, upper);
      });
    }
  }
}

TEST_CASE("TRW's bound on the free energy lies below the true one, with forbidden pairs too") {
  std::mt19937 random(3);
  for (int round = 0; round < 20; ++round) {
    const OwnedPairwise model = tiny_pairwise(round, 3, random);
    const double exact = -0.6 * Enumeration(model.factor_graph(), {}, 0.6).log_z;
    for (const int limit : {2, 500})
      CHECK(solve(model.problem(), {.epsilon = 0.6, .max_iterations = limit})
                .summary.free_energy_bound.value_or(NAN) <= exact);
  }
}

TEST_CASE("a grid gets the grid solver's beliefs and free energy") {
  std::mt19937 random(4);
  for (int round = 0; round < 9; ++round) {
    const OwnedPairwise model({11, 9}, std::array{3, 7, 19}.at(round / 3),
                              static_cast<Prices>(round % 3), random);
    const SolveOptions options{.epsilon = 1.5,
                               .entropy = round % 2 == 0 ? Entropy::trw : Entropy::uniform};
    const GridSolution theirs = GridSolver({11, 9, model.labels, std::span(model.costs),
                                            model.smoothness, std::span(model.weights)},
                                           {.beliefs = true})
                                    .run(options);
    const PairwiseSolution ours = solve(model.problem(), options, {.beliefs = true});
    INFO("round " << round);
    CHECK(largest_difference(tables_of(ours.beliefs, model.labels),
                             tables_of(theirs.beliefs, model.labels)) < 1e-4);
    check_bracket(ours.summary, theirs.summary.free_energy_bound.value_or(NAN),
                  theirs.summary.free_energy.value_or(NAN));
    CHECK(ours.summary.expected_energy.value_or(NAN) ==
          Approx(theirs.summary.expected_energy.value_or(NAN)).margin(1e-2));
  }
}

TEST_CASE("a thin grid, which is swept in strands, gets the grid solver's beliefs too") {
  std::mt19937 random(6);
  for (const Lattice shape : {Lattice{9001, 2}, Lattice{3, 6007}, Lattice{2003, 9}}) {
    const OwnedPairwise model(shape, 5, Prices::linear, random);
    const SolveOptions options{.epsilon = 1.5, .entropy = Entropy::bethe, .residual = 1e-4};
    const GridSolution theirs =
        GridSolver(as_grid(model.problem()).value_or(GridProblem{}), {.beliefs = true})
            .run(options);
    const PairwiseSolution ours = solve(model.problem(), options, {.beliefs = true});
    CHECK(largest_difference(tables_of(ours.beliefs, 5), tables_of(theirs.beliefs, 5)) < 1e-3);
  }
}

TEST_CASE("a model that is cut into blocks stops on the free energy's gap") {
  std::mt19937 random(5);
  OwnedPairwise model({26, 26, 26, 6}, 3, Prices::matrix, random);
  model.smoothness.weight = 2;
  const auto iterations = [&](double gap) {
    const Summary summary =
        solve(model.problem(), {.epsilon = 0.5, .free_energy_gap = gap, .residual = 0}).summary;
    CHECK(summary.stop_reason == StopReason::gap);
    CHECK(summary.free_energy_gap().value_or(NAN) <= gap);
    return summary.iterations;
  };
  CHECK(iterations(0.1) < iterations(1e-4));
}

}  // namespace normprod::testing
