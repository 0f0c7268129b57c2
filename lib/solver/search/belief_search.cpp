#include "search/belief_search.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

namespace normprod::search {
namespace {

constexpr BeliefTuning tuned;

/// The lanes hold no infinity, so they leave a forbidden label a trace of belief.
template <class T>
void clear_forbidden(int labels, std::span<const T> costs, Buffer<float>& beliefs) {
  tbb::parallel_for(std::size_t{0}, beliefs.size() / labels, [&](std::size_t node) {
    const auto own_costs = costs.subspan(node * labels, labels);
    const auto own = std::span(beliefs).subspan(node * labels, labels);
    if (std::ranges::none_of(own_costs, [](T cost) { return std::isinf(cost); })) return;
    float total = 0;
    for (int l = 0; l < labels; ++l) {
      total += own[l] = std::isinf(own_costs[l]) ? 0 : std::max(own[l], 1e-37F);
    }
    for (float& belief : own) belief /= total;
  });
}

class BeliefSearch {
 public:
  BeliefSearch(Ascent& ascent, Monitor& monitor)
      : traits_(ascent.traits()),
        options_(monitor.options()),
        monitor_(monitor),
        ascent_(ascent),
        convex_(traits_.entropy != Entropy::bethe) {
    if (convex_) monitor.set_epsilon_bound(options_.epsilon * ascent.most_entropy());
  }

  GridSolution run() {
    // A high temperature pulls the split away from the best bound, so the first may be the best.
    monitor_.offer_bound(ascent_.lower_bound());
    StopReason stop = converge();
    // At a tiny ε the ascent can stall as it does at 0, and the same cure helps.
    for (int round = 0; stop == StopReason::stalled; ++round) {
      const Annealing annealing = ascent_.annealing(round);
      if (annealing.epsilon() < AnnealingTuning().range * options_.epsilon) break;
      const double bound_before = monitor_.summary().lower_bound;
      const std::optional<StopReason> cut_short = anneal(annealing);
      stop = cut_short ? *cut_short : converge();
      if (!rose_from(bound_before)) break;
    }
    if (!just_read_) read();
    if (!just_certified_) certify();

    GridSolution solution = std::move(latest_);
    solution.labeling = ascent_.labeling();
    monitor_.offer_energy(ascent_.energy(solution.labeling));
    solution.summary = monitor_.finish(stop);
    solution.summary.expected_energy = figures_.expected_energy;
    solution.summary.residual = figures_.residual;
    return solution;
  }

 private:
  /// Iterates at the ε asked for, at ever higher precision as long as that limits the residual.
  StopReason converge() {
    double least_residual = 2;
    for (int idle_readings = 0;;) {
      const double bound_before = monitor_.summary().lower_bound;
      while (true) {
        const bool averages = ascent_.iterations() >= tuned.first_averaged;
        pass({.epsilon = options_.epsilon,
              .averaging = averages ? Averaging::for_beliefs : Averaging::none});
        if (iterations() + 1 >= next_reading_) break;
        if (const auto stop = monitor_.end_iteration(options_.epsilon)) return *stop;
      }
      read();
      if (options_.free_energy_gap) certify();
      const bool progress =
          figures_.residual < tuned.residual_fall * least_residual || rose_from(bound_before);
      least_residual = std::min(least_residual, figures_.residual);
      idle_readings = progress ? 0 : idle_readings + 1;
      next_reading_ = iterations() + 1 +
                      std::clamp(iterations() / (progress ? 2 : 8), 1, tuned.longest_interval);
      const bool stalled = idle_readings == tuned.idle_readings;

      // A residual below the lanes' own error says nothing about the model as given.
      const bool too_coarse = lanes_error() > options_.residual && ascent_.can_raise_precision();
      const bool refine = too_coarse && (stalled || figures_.residual <= lanes_error());
      const auto residual = refine ? std::nullopt : std::optional(figures_.residual);
      if (const auto stop = monitor_.end_iteration(options_.epsilon, residual)) return *stop;
      if (refine) {
        just_read_ = false;
        ascent_.raise_precision();
        idle_readings = 0;
        least_residual = 2;
      } else if (stalled) {
        return StopReason::stalled;
      }
    }
  }

  std::optional<StopReason> anneal(Annealing annealing) {
    for (; !annealing.at_target(); annealing.cool()) {
      pass({.epsilon = annealing.epsilon(), .rough = true});
      if (const auto stop = monitor_.end_iteration(annealing.epsilon())) return stop;
    }
    return std::nullopt;
  }

  int iterations() const { return monitor_.summary().iterations; }

  /// True if the bound has closed a fair part of its distance from θ·b.
  bool rose_from(double before) const {
    const double bound = monitor_.summary().lower_bound;
    return bound - before > tuned.bound_rise * std::abs(figures_.expected_energy - bound);
  }

  void pass(Pass step) {
    step.read_labels = monitor_.trace_wants_figures();
    const std::optional<double> free_bound = ascent_.iterate(step);
    if (free_bound) monitor_.offer_bound(*free_bound);
    if (step.read_labels) ascent_.trace(monitor_, free_bound);
    just_read_ = false;
  }

  void read() {
    latest_ = {};
    figures_ = ascent_.read_beliefs(options_.epsilon);
    monitor_.offer_bound(ascent_.lower_bound());
    just_read_ = true;
    just_certified_ = false;
  }

  void certify() {
    ascent_.deliver(latest_);
    std::visit(
        [&]<class T>(std::span<const T> costs) {
          if constexpr (std::is_floating_point_v<T>)
            clear_forbidden(traits_.labels, costs, latest_.beliefs);
        },
        traits_.costs);
    just_certified_ = true;
    if (!convex_) return;
    const FreeEnergyBracket bracket =
        ascent_.bracket_free_energy(options_.epsilon, latest_.beliefs);
    monitor_.offer_free_energy(bracket.lower, bracket.upper, figures_.expected_energy);
  }

  double lanes_error() const { return ascent_.belief_error(options_.epsilon); }

  const Ascent::Traits traits_;
  const SolveOptions& options_;
  Monitor& monitor_;
  Ascent& ascent_;
  BeliefFigures figures_;
  /// The per-node results last read, once `certify` has taken them from the ascent.
  GridSolution latest_;
  const bool convex_;
  int next_reading_ = tuned.first_reading;
  bool just_read_ = false;
  bool just_certified_ = false;
};

}  // namespace

GridSolution search_beliefs(Ascent& ascent, Monitor& monitor) {
  return BeliefSearch(ascent, monitor).run();
}

}  // namespace normprod::search
