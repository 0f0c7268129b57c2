#include "annealing.h"
#include "graph/messages/softmin.h"
#include "graph/search/runs.h"
#include "graph/tuning.h"

#include <normprod/core/rounding.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace normprod::graph {
namespace {

/// Where one start has led.
struct Outcome {
  StopReason reason;
  BeliefFigures figures;
  LogPartition log_partition;
  std::vector<std::vector<double>> marginals;

  /// Of two fixed points, the one with less free energy holds more of the probability.
  bool better_than(const Outcome& other) const {
    if (other.reason != StopReason::converged) return figures.residual < other.figures.residual;
    return reason == StopReason::converged &&
           log_partition.value > other.log_partition.value + 1e-3;
  }
};

void certify(Iteration& iteration, const Beliefs& beliefs, Monitor& monitor) {
  const double epsilon = monitor.options().epsilon;
  monitor.offer_free_energy(iteration.dual_at(epsilon), beliefs.upper_bound(epsilon),
                            beliefs.expected_energy());
}

class BeliefRun {
 public:
  BeliefRun(const Problem& problem, Monitor& monitor)
      : problem_(problem),
        epsilon_(problem.options.epsilon),
        monitor_(monitor),
        search_(problem.graph, problem.energy, false, monitor) {}

  GraphSolution solve() {
    Outcome outcome = run_from({});
    if (deserves_second_start(outcome.reason)) {
      if (std::optional<std::vector<double>> start = sharp_start()) {
        Outcome second = run_from(std::move(*start));
        if (second.better_than(outcome)) outcome = std::move(second);
      }
    }
    GraphSolution solution{.labeling = search_.best(),
                           .summary = monitor_.finish(outcome.reason),
                           .marginals = std::move(outcome.marginals),
                           .log_partition = outcome.log_partition};
    outcome.figures.add_to(solution.summary);
    return solution;
  }

 private:
  bool must_hurry() const {
    return problem_.graph_options.pace && monitor_.share_of_limit() > tuning.annealing.hurry_share;
  }

  Outcome run_from(std::vector<double> messages) {
    Iteration iteration(problem_.graph, problem_.method, problem_.graph_options.damping, monitor_,
                        std::move(messages));
    Beliefs beliefs(iteration.messages());
    search_.follow(iteration.messages());
    const StopReason reason = converge(iteration, beliefs);

    if (!monitor_.overdue()) iteration.offer_bound();
    search_.decode();
    search_.find_any(epsilon_);

    beliefs.update(epsilon_);
    Outcome outcome{reason, BeliefFigures(problem_, iteration, beliefs, monitor_),
                    log_partition(iteration, beliefs)};
    for (int variable = 0; variable < problem_.graph.variable_count(); ++variable) {
      outcome.marginals.emplace_back(beliefs.of(variable).begin(), beliefs.of(variable).end());
    }
    return outcome;
  }

  LogPartition log_partition(Iteration& iteration, const Beliefs& beliefs) const {
    if (!problem_.method.bounds_log_z) return {-beliefs.free_energy(epsilon_) / epsilon_, false};
    return {-lowered(iteration.dual_at(epsilon_) / epsilon_), true};
  }

  StopReason converge(Iteration& iteration, Beliefs& beliefs) {
    constexpr double rough_residual = 1e-3;
    constexpr int short_window = 8;
    const bool anneals = problem_.method.convex && problem_.graph_options.anneal;
    Annealing annealing(anneals ? iteration.warm_epsilon() : 0, epsilon_, tuning.annealing.cooling,
                        1e-12 * iteration.typical_energy());
    // How many checks the residual may take to fall by a tenth. A convex problem is worth the wait.
    int patience = problem_.method.convex ? 16 * short_window : short_window;
    Plateau progress(annealing.at_target() ? patience : short_window);

    for (unsigned checks = 1;; ++checks) {
      // A check costs about two sweeps.
      const int sweeps = static_cast<int>(std::min(std::bit_floor(checks) * 2, 16U));
      const double epsilon = annealing.epsilon();
      if (const auto reason = iteration.run(sweeps, epsilon)) return *reason;
      if (monitor_.stop_requested())
        return monitor_.end_iteration(epsilon).value_or(StopReason::time);
      if (checks >= 8 && std::has_single_bit(checks)) {
        iteration.offer_bound();
        search_.decode();
      }
      beliefs.update(epsilon);
      const double residual = beliefs.residual();
      if (problem_.options.free_energy_gap && problem_.method.convex && annealing.at_target()) {
        certify(iteration, beliefs, monitor_);
      }
      if (const auto reason = monitor_.end_iteration(epsilon, residual)) return *reason;

      const bool stuck = progress.reached(-std::log(residual), tuning.progress.least_fall);
      const bool hurried = must_hurry();
      if (!annealing.at_target() && (residual < rough_residual || stuck || hurried)) {
        annealing.cool();
        while (hurried && !annealing.at_target()) annealing.cool();
        progress = Plateau(annealing.at_target() ? patience : short_window);
      } else if (stuck) {
        if (!iteration.damp()) return StopReason::stalled;
        progress = Plateau(patience *= 2);
      }
    }
  }

  /// Non-convex messages on a graph with loops may have several fixed points.
  bool deserves_second_start(StopReason reason) const {
    const Method& method = problem_.method;
    if (method.convex || !is_convex(method.dual_numbers) || !problem_.graph_options.anneal ||
        (reason != StopReason::converged && reason != StopReason::stalled) || must_hurry()) {
      return false;
    }
    const CountingNumbers trees = net_numbers(problem_.graph, method.dual_numbers);
    return std::any_of(trees.regions.begin() + problem_.graph.variable_count(), trees.regions.end(),
                       [](double share_of_trees) { return share_of_trees < 0.999; });
  }

  /// Messages that repeat TRW's beliefs at a low temperature, which point at the heaviest mode.
  std::optional<std::vector<double>> sharp_start() {
    constexpr int sweeps = 40;
    const double epsilon = epsilon_ / 5;
    const RegionGraph& graph = problem_.graph;
    const CountingNumbers& trw = problem_.method.dual_numbers;
    const Method method{net_numbers(graph, trw), trw, true};
    Iteration iteration(graph, method, std::nullopt, monitor_);
    if (iteration.run(sweeps, epsilon) || monitor_.end_iteration(epsilon)) return std::nullopt;
    iteration.offer_bound();

    const MessagePassing& messages = iteration.messages();
    std::vector<double> start = messages.messages();
    for_each_region(graph, [&](int region, Scratch& /*scratch*/) {
      if (messages.links().up(region).empty()) return;
      std::vector<double> belief(messages.term(region).size());
      messages.belief_energies(region, epsilon, belief.data());
      const double least = std::ranges::min(belief);
      for (double& energy : belief) energy = std::min(energy - least, 100 * epsilon_);
      for (const int link : messages.links().up(region)) {
        std::ranges::copy(belief, &start[messages.message_start(link)]);
      }
    });
    return start;
  }

  const Problem& problem_;
  double epsilon_;
  Monitor& monitor_;
  PrimalSearch search_;
};

}  // namespace

GraphSolution find_beliefs(Problem& problem, Monitor& monitor) {
  return BeliefRun(problem, monitor).solve();
}

BeliefFigures::BeliefFigures(const Problem& problem, Iteration& iteration, const Beliefs& beliefs,
                             Monitor& monitor)
    : residual(beliefs.residual()),
      expected_energy(beliefs.expected_energy()),
      lp_upper_bound(monitor.overdue() ? infinity : beliefs.upper_bound(0)) {
  if (!problem.method.convex) return;
  monitor.set_epsilon_bound(
      epsilon_bound(problem.graph, problem.method.numbers, problem.options.epsilon));
  if (!monitor.overdue()) certify(iteration, beliefs, monitor);
}

void BeliefFigures::add_to(Summary& summary) const {
  summary.residual = residual;
  summary.expected_energy = expected_energy;
  // A labeling is a consistent belief too.
  summary.lp_upper_bound =
      std::min(summary.lp_upper_bound.value_or(summary.energy), lp_upper_bound);
}

}  // namespace normprod::graph
