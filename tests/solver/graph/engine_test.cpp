// The update itself, and the general scheme of which it is a case.
#include <normprod/solver/primal_dual.h>

#include "catch.h"
#include "each_instruction_set.h"
#include "graph/messages/dual.h"
#include "graph/messages/softmin.h"
#include "oracles/graph_enumeration.h"

#include <array>
#include <map>

namespace normprod::testing {
namespace {

using Vector = PrimalDualProblem::Vector;

CountingNumbers random_convex_numbers(const RegionGraph& graph, std::mt19937& random) {
  const auto zero_or_more = [&] { return random() % 3 * std::uniform_real_distribution()(random); };
  CountingNumbers numbers = counting_numbers(graph, Entropy::uniform);
  for (double& number : numbers.regions) number = 0.1 * number + zero_or_more();
  for (int link = 0; link < graph.link_count(); ++link) numbers.links.push_back(zero_or_more());
  return numbers;
}

double entropy(std::span<const double> probabilities) {
  double sum = 0;
  for (const double probability : probabilities) sum -= probability * std::log(probability);
  return sum;
}

/// Coordinate descent by ternary search, over numbers in (0, 1).
Vector minimise_in_cube(std::size_t dimension, const std::function<double(const Vector&)>& cost) {
  Vector point(dimension, 0.5);
  for (std::size_t step = 0; step < 4 * dimension; ++step) {
    const auto cost_at = [&](double value) {
      point[step % dimension] = value;
      return cost(point);
    };
    double low = 0;
    for (double width = 1; width > 1e-9; width *= 0.6) {
      if (cost_at(low + 0.4 * width) > cost_at(low + 0.6 * width)) low += 0.4 * width;
    }
  }
  return point;
}

/// The free energy of three binary variables in a ring, as f + Σ h_i. Factor k is on the variables
/// k and k + 1, and b is the three factors' beliefs. Each argmin is found numerically.
class RingFreeEnergy {
 public:
  RingFreeEnergy(const RegionGraph& graph, const CountingNumbers& numbers, double epsilon)
      : graph_(graph), numbers_(numbers), epsilon_(epsilon) {}

  PrimalDualProblem problem() const {
    PrimalDualProblem problem{.dimension = 12, .gradient = [this](Vector b) {
                                for (int k = 0; k < 12; ++k) {
                                  b[k] = energies(3 + k / 4)[k % 4] +
                                         epsilon_ * numbers_.regions[3 + k / 4] * std::log(b[k]);
                                }
                                return b;
                              }};
    for (int i = 0; i < 3; ++i) {
      problem.minimisers.emplace_back([this, i](const Vector& mu) {
        return beliefs(i, minimise_in_cube(8, [&](const Vector& at) { return cost(i, mu, at); }));
      });
    }
    return problem;
  }

 private:
  std::span<const double> energies(int region) const { return graph_.regions().energies(region); }

  /// Beliefs that agree on variable i: from six conditionals, one factor's own marginal, and b_i.
  static Vector beliefs(int i, const Vector& at) {
    Vector b(12);
    for (int entry = 0; entry < 12; ++entry) {
      const int factor = entry / 4;
      const int given = factor == i ? entry / 2 % 2 : entry % 2;
      const int other = factor == i ? entry % 2 : entry / 2 % 2;
      const double marginal = factor == (i + 1) % 3 ? at[6] : at[7];
      const double conditional = at[2 * factor + given];
      b[entry] =
          (given == 1 ? marginal : 1 - marginal) * (other == 1 ? conditional : 1 - conditional);
    }
    return b;
  }

  double cost(int i, const Vector& mu, const Vector& at) const {
    const Vector b = beliefs(i, at);
    const double own_entropy = entropy(std::array{at[7], 1 - at[7]});
    double sum = energies(i)[0] * (1 - at[7]) + energies(i)[1] * at[7] -
                 epsilon_ * numbers_.regions[i] * own_entropy;
    for (int k = 0; k < 12; ++k) sum += b[k] * (energies(3 + k / 4)[k % 4] + mu[k]);
    for (int factor = 0; factor < 3; ++factor) {
      const double joint = entropy(std::span(b).subspan(4 * factor, 4));
      sum -= epsilon_ * numbers_.regions[3 + factor] * joint;
      for (const int link : {2 * factor, 2 * factor + 1}) {
        if (graph_.links()[link].child != i) continue;
        sum -= epsilon_ * numbers_.conditional(link) * (joint - own_entropy);
      }
    }
    return sum;
  }

  const RegionGraph& graph_;
  const CountingNumbers& numbers_;
  double epsilon_;
};

}  // namespace

TEST_CASE("the marginal kernel meets its definition on every instruction set") {
  std::mt19937 random(1);
  for_each_instruction_set([&] {
    for (int round = 0; round < 100; ++round) {
      const int most_states = round % 2 == 0 ? 2 : 11;
      const FactorGraph model = random_graph({3, 1, most_states, 2, 3, 5, 0.3}, random);
      RegionGraph graph(model);
      nest_regions(graph, std::vector<std::vector<int>>{{2, 0}});
      const graph::Links links(graph);
      const double temperature = std::array{0.0, 1e-15, 0.1, 1.0, 1e9}[round % 5];
      for (int link = 0; link < graph.link_count(); ++link) {
        const RegionLink ends = graph.links()[link];
        const FactorGraph& regions = graph.regions();
        std::vector<std::map<int, double>> slices(regions.table_size(ends.child));
        for (int k = 0; k < model.size(0) * model.size(1) * model.size(2); ++k) {
          const Labeling states{k % model.size(0), k / model.size(0) % model.size(1),
                                k / model.size(0) / model.size(1)};
          const int entry = regions.entry(ends.parent, states);
          slices[regions.entry(ends.child, states)][entry] = regions.energies(ends.parent)[entry];
        }
        const graph::MarginalRequest request{links.projection(link),
                                             regions.energies(ends.parent).data(), temperature};
        Vector marginals(2 * slices.size());
        Scratch scratch;
        softmin_marginals(std::array{request, request}, marginals.data(), scratch);
        for (std::size_t k = 0; k < marginals.size(); ++k) {
          Vector slice;
          for (const auto& entry : slices[k % slices.size()]) slice.push_back(entry.second);
          REQUIRE(marginals[k] ==
                  Approx(graph::softmin(slice, temperature)).epsilon(1e-13).margin(1e-13));
        }
      }
    }
  });
}

TEST_CASE("with convex numbers, no sweep lowers the dual, on factors or on regions") {
  std::mt19937 random(2);
  for (int round = 0; round < 150; ++round) {
    INFO("round " << round);
    const FactorGraph model = random_graph({.factors = 10, .forbidden_share = 0.05}, random);
    if (!Enumeration(model).feasible()) continue;
    RegionGraph graph(model);
    if (round % 2 == 0)
      nest_regions(graph, std::vector<std::vector<int>>{{0, 1}, {0, 1, 2, 3}, {2, 3, 4}});
    const CountingNumbers numbers = random_convex_numbers(graph, random);
    const double epsilon = std::array{0.0, 1e-15, 0.01, 1.0, 50.0}[round % 5];
    graph::MessagePassing messages(graph, numbers);
    const graph::Dual dual(messages, numbers);
    const double first = dual.at(epsilon);
    double before = first;
    for (int sweep = 0; sweep < 20; ++sweep) {
      messages.sweep({.epsilon = epsilon, .backward = sweep % 3 == 0});
      messages.refresh();
      const double after = dual.at(epsilon);
      REQUIRE(after >= std::exchange(before, after) - 1e-9 * (1 + epsilon));
    }
    CHECK(before > first);
  }
}

TEST_CASE("norm-product's iterates are those of the general scheme") {
  std::mt19937 random(3);
  FactorGraph model({2, 2, 2});
  for (int k = 0; k < 3; ++k) {
    add_random_factor(model, {k}, {.scale = 1}, random);
    add_random_factor(model, {k, (k + 1) % 3}, {.scale = 1}, random);
  }
  const RegionGraph graph(model);
  const CountingNumbers conditional{{0.2, 0, 0.5, 1, 0.7, 1.3}, {0.3, 0, 0.8, 0.1, 0.5, 0.4}};
  for (const CountingNumbers& numbers : {conditional, counting_numbers(graph, Entropy::bethe)}) {
    constexpr double epsilon = 0.8;
    const RingFreeEnergy free_energy(graph, numbers, epsilon);
    graph::MessagePassing messages(graph, numbers);
    for (int sweeps = 1; sweeps <= 3; ++sweeps) {
      messages.sweep({.epsilon = epsilon});
      const Vector b = solve(free_energy.problem(), {.max_iterations = sweeps}).point;
      for (int k = 0; k < 12; ++k) {
        Vector belief(messages.term(3 + k / 4).begin(), messages.term(3 + k / 4).end());
        graph::to_probabilities(belief, epsilon * numbers.regions[3 + k / 4]);
        CHECK(belief[k % 4] == Approx(b[k]).epsilon(0).margin(1e-6));
      }
    }
  }
}

TEST_CASE("with a concave h_i, the general scheme reaches a stationary point or says it has not") {
  // f = ½ (b − 1)² and h_i = ½ a_i b², so that the stationary point is 1 / (1 + Σ a_i).
  const auto run = [](const Vector& curvatures, double damping) {
    PrimalDualProblem problem{1, [](const Vector& b) { return Vector{b[0] - 1}; }};
    for (const double a : curvatures) {
      problem.minimisers.emplace_back(
          [a](const Vector& mu) { return Vector{(1 - mu[0]) / (1 + a)}; });
    }
    return solve(problem, {.damping = damping});
  };
  CHECK(run({1, -0.25}, 0).point[0] == Approx(1 / 1.75));
  CHECK(run({4, -0.75}, 0).stop_reason == StopReason::stalled);
  const PrimalDualSolution damped = run({4, -0.75}, 0.5);
  CHECK(damped.stop_reason == StopReason::converged);
  CHECK(damped.point[0] == Approx(1 / 4.25));
}

}  // namespace normprod::testing
