// The pairwise solver at ε = 0, against brute force and the grid solver.

#include <normprod/core/errors.h>
#include <normprod/solver/grid_solver.h>
#include <normprod/solver/pairwise_solver.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "each_instruction_set.h"
#include "oracles/graph_enumeration.h"
#include "oracles/random_pairwise.h"

namespace normprod::testing {

TEST_CASE("on tiny models of each shape, the optimum lies between the bound and the energy") {
  std::mt19937 random(1);
  int runs = 0;
  int optimal = 0;
  for (int round = 0; round < 60; ++round) {
    OwnedPairwise model = tiny_pairwise(round, 1 + round % 3 + round / 50, random);
    for (int node = 0; model.labels > 1 && node < model.nodes; node += 4)
      model.costs[node * model.labels + 1] = HUGE_VAL;
    const FactorGraph graph = model.factor_graph();
    const double optimum = Enumeration(graph).least_energy;
    INFO("round " << round);
    const auto energy_under = [&](const SolveOptions& options) {
      const PairwiseSolution found = solve(model.problem(), options);
      CHECK(found.summary.energy == Approx(energy(graph, found.labeling)));
      CHECK(found.summary.lower_bound <= optimum + 1e-12);
      return found.summary.energy;
    };
    for_each_instruction_set([&] {
      for (const Entropy entropy : {Entropy::trw, Entropy::uniform, Entropy::bethe}) {
        for (const double epsilon : {0.0, 0.5})
          energy_under({.epsilon = epsilon, .entropy = entropy, .max_iterations = 1 + round % 7});
      }
      ++runs;
      optimal += energy_under({.relative_gap = 1e-6}) < optimum + 1e-4 ? 1 : 0;
    });
  }
  CHECK(optimal == runs);
}

TEST_CASE("a tree is exact for any number of labels, whatever the spread of its weights") {
  std::mt19937 random(2);
  for (int round = 0; round < 35; ++round) {
    constexpr int nodes = 40;
    const int labels = std::array{2, 3, 5, 8, 13, 16, 37}.at(round % 7);
    OwnedPairwise tree(nodes, random_branches(nodes, random), labels,
                       static_cast<Prices>(round % 5), random);
    std::uniform_real_distribution<double> exponent(-round / 8.0, round / 8.0);
    for (double& weight : tree.weights) weight = std::pow(10, exponent(random));

    // From the leaves to the root.
    const FactorGraph graph = tree.factor_graph();
    std::vector<double> best = tree.costs;
    for (int child = nodes - 1; child > 0; --child) {
      const auto [from, to] = tree.ends[child - 1];
      for (int a = 0; a < labels; ++a) {
        double least = HUGE_VAL;
        for (int b = 0; b < labels; ++b)
          least = std::min(
              least,
              best[child * labels + b] +
                  graph.energies(nodes + child - 1)[to == child ? a * labels + b : b * labels + a]);
        best[std::min(from, to) * labels + a] += least;
      }
    }
    const double optimum = *std::min_element(best.begin(), best.begin() + labels);
    INFO("round " << round);
    for_each_instruction_set([&] {
      const Summary summary = solve(tree.problem(), {.relative_gap = 1e-7}).summary;
      CHECK(summary.energy == Approx(optimum).epsilon(1e-6));
      CHECK(summary.lower_bound == Approx(optimum).epsilon(1e-6));
      CHECK(summary.lower_bound <= optimum);
    });
  }
}

TEST_CASE("a grid gets the grid solver's energy and bound, as a lattice and as a shuffled list") {
  std::mt19937 random(3);
  for (int round = 0; round < 6; ++round) {
    // The later ones are cut into blocks.
    const int side = round < 3 ? 20 : 90;
    const OwnedPairwise model({side, side + 7}, round < 3 ? 21 : 9, static_cast<Prices>(round % 3),
                              random);
    const SolveOptions options{.relative_gap = 2e-3, .max_iterations = 300};
    const Summary theirs = GridSolver({side, side + 7, model.labels, std::span(model.costs),
                                       model.smoothness, std::span(model.weights)})
                               .run(options)
                               .summary;
    const double tolerance = 2e-3 * model.nodes;
    INFO("round " << round);
    for (const OwnedPairwise& form : {model, model.shuffled(random)}) {
      const Summary ours = solve(form.problem(), options).summary;
      CHECK(ours.lower_bound <= theirs.energy);
      CHECK(ours.energy >= theirs.lower_bound);
      CHECK(ours.lower_bound > theirs.lower_bound - tolerance);
      CHECK(ours.energy < theirs.energy + tolerance);
    }
  }
}

TEST_CASE("Potts gives the bounds of the same penalty as a matrix, sweep for sweep") {
  std::mt19937 random(4);
  for (const int labels : {2, 3, 8, 12, 21, 40}) {
    const OwnedPairwise potts({7, 6, 5, 6}, labels, Prices::potts, random);
    OwnedPairwise matrix = potts;
    for (int pair = 0; pair < labels * labels; ++pair)
      matrix.matrix.push_back(pair % (labels + 1) == 0 ? 0 : 1);
    for_each_instruction_set([&] {
      for (const int limit : {1, 3}) {
        const SolveOptions options{.relative_gap = 0, .max_iterations = limit};
        CHECK(solve(potts.problem(), options, {.polish = false}).summary.lower_bound ==
              Approx(solve(matrix.problem(), options, {.polish = false}).summary.lower_bound)
                  .margin(0.01));
      }
    });
  }
}

TEST_CASE("two far seeds in a volume are ringed, and a hub is outvoted") {
  constexpr int side = 20;
  std::vector<float> costs(side * side * side * 2);
  costs[2 * ((4 * side + 4) * side + 4)] = costs[2 * ((15 * side + 15) * side + 15) + 1] = INFINITY;
  const Summary ringed =
      solve({Lattice{side, side, side, 6}, 2, std::span<const float>(costs), {Penalty::potts}})
          .summary;
  CHECK(ringed.energy == 6);
  CHECK(ringed.lower_bound == Approx(6).epsilon(1e-3));

  constexpr int spokes = 30'000;
  std::vector<EdgeList::Ends> ends;
  std::vector<std::uint16_t> votes{0, 999, 999};
  for (int node = 1; node <= spokes; ++node) {
    ends.push_back({node, 0});
    votes.insert(votes.end(), {5, 5, 0});
  }
  const Summary outvoted =
      solve({EdgeList{spokes + 1, ends}, 3, std::span<const std::uint16_t>(votes), {}}).summary;
  CHECK(outvoted.energy == 999);
  CHECK(outvoted.lower_bound == 999);
}

TEST_CASE(
    "forbidden pairs hold against strong costs, and an impossible model has no finite energy") {
  const std::vector<double> differ{HUGE_VAL, 0, 0, HUGE_VAL};
  const std::vector<double> costs{0, 1e4, 0, 1, 0, 1, 0, 1e4, 0, 1};
  const std::vector<EdgeList::Ends> ring{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 0}};
  const auto of = [&](std::size_t edges) {
    return solve({EdgeList{5, std::span(ring).first(edges)},
                  2,
                  std::span(costs),
                  {},
                  {},
                  std::span(differ)})
        .summary;
  };
  CHECK(of(4).energy == 1e4 + 1);
  CHECK(of(4).stop_reason == StopReason::gap);
  CHECK(of(5).energy == HUGE_VAL);
  CHECK(of(0).energy == 0);
}

TEST_CASE("neither the thread count, nor a margin, nor a full trace changes a result") {
  const tbb::global_control enough(tbb::global_control::max_allowed_parallelism, 5);
  std::mt19937 random(5);
  const std::array models{
      OwnedPairwise({30, 28, 26, 6}, 3, Prices::potts, random),
      OwnedPairwise({90, 100, 1, 8}, 5, Prices::forbidding_matrix, random),
      OwnedPairwise(9000, random_edges(9000, 30'000, random), 6, Prices::linear, random)};
  for (const OwnedPairwise& model : models) {
    for (const double epsilon : {0.0, 0.7}) {
      const auto on = [&](int threads) {
        return tbb::task_arena(threads).execute([&] {
          return solve(model.problem(),
                       {.epsilon = epsilon, .max_iterations = 12, .full_trace = threads > 1},
                       {.beliefs = epsilon > 0, .margin = threads > 1});
        });
      };
      const PairwiseSolution one = on(1);
      const PairwiseSolution five = on(5);
      CHECK(std::ranges::equal(one.labeling, five.labeling));
      CHECK(std::ranges::equal(one.beliefs, five.beliefs));
      CHECK(one.summary.lower_bound == five.summary.lower_bound);
      CHECK(one.summary.free_energy == five.summary.free_energy);
      CHECK(std::ssize(five.margin) == model.nodes);
    }
  }
}

TEST_CASE("the plain update's bound never falls, and a run stops when it is told to") {
  std::mt19937 random(6);
  const OwnedPairwise model({12, 12, 1, 8}, 4, Prices::matrix, random);
  const SolveOptions options{.relative_gap = 0,
                             .keep_going = [](const TracePoint& at) { return at.iteration < 5; }};
  const Summary summary = solve(model.problem(), options, {.plain = true}).summary;
  CHECK(summary.stop_reason == StopReason::interrupted);
  CHECK(std::isfinite(summary.energy));
  for (std::size_t k = 1; k < summary.trace.size(); ++k)
    CHECK(summary.trace[k].lower_bound > summary.trace[k - 1].lower_bound);
}

TEST_CASE("memory grows with edges × labels, and a limit below that is refused") {
  constexpr std::size_t voxels = 256 * 256 * 256;
  const std::size_t inputs = (4 + 3) * voxels * sizeof(float);
  CHECK(inputs + solve_memory_bytes(PairwiseSize{voxels, 3 * voxels, 4}, {}) < 4'000'000'000);

  std::mt19937 random(7);
  const OwnedPairwise model({9, 9, 9, 6}, 3, Prices::potts, random);
  const std::size_t least = solve_memory_bytes(PairwiseSize{729, 3 * 729, 3}, {});
  CHECK_THROWS_AS(solve(model.problem(), {}, {.memory_limit = least - 1}), NotEnoughMemory);
  const Summary summary = solve(model.problem(), {}, {.memory_limit = least}).summary;
  CHECK(summary.energy - summary.lower_bound < 1e-2 * model.nodes);
}

}  // namespace normprod::testing
