#include "grid/search/belief_search.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "grid/certificate/free_energy.h"
#include "grid/memory.h"

namespace normprod::grid {
namespace {

const BeliefTuning& tuned = tuning.beliefs;

/// ε times the greatest value of a convex entropy.
double epsilon_bound(const GridProblem& model, Entropy entropy, double epsilon) {
  const auto pixels = static_cast<double>(model.pixels());
  const double edges = 2 * pixels - model.width - model.height;
  return epsilon * std::log(model.labels) * (entropy == Entropy::uniform ? 2 * edges : pixels);
}

/// The lanes hold no infinity, so they leave a forbidden label a trace of belief.
template <class T>
void clear_forbidden(const GridProblem& model, std::span<const T> costs, Buffer<float>& beliefs) {
  tbb::parallel_for(std::size_t{0}, beliefs.size() / model.labels, [&](std::size_t pixel) {
    const auto own_costs = costs.subspan(pixel * model.labels, model.labels);
    const auto own = std::span(beliefs).subspan(pixel * model.labels, model.labels);
    if (std::ranges::none_of(own_costs, [](T cost) { return std::isinf(cost); })) return;
    float total = 0;
    for (int l = 0; l < model.labels; ++l) {
      total += own[l] = std::isinf(own_costs[l]) ? 0 : std::max(own[l], 1e-37F);
    }
    for (float& belief : own) belief /= total;
  });
}

class BeliefSearch {
 public:
  BeliefSearch(AdaptiveEngine& engine, Monitor& monitor)
      : model_(engine.setup().model),
        options_(monitor.options()),
        monitor_(monitor),
        engine_(engine),
        convex_(engine.setup().entropy != Entropy::bethe) {
    if (convex_)
      monitor.set_epsilon_bound(epsilon_bound(model_, engine.setup().entropy, options_.epsilon));
  }

  GridSolution run() {
    // A high temperature pulls the split away from the best bound, so the first may be the best.
    monitor_.offer_bound(engine_->lower_bound());
    StopReason stop = converge();
    // At a tiny ε the ascent can stall as it does at 0, and the same cure helps.
    for (int round = 0; stop == StopReason::stalled; ++round) {
      const Annealing annealing = engine_.annealing(round);
      if (annealing.epsilon() < tuning.annealing.range * options_.epsilon) break;
      const double bound_before = monitor_.summary().lower_bound;
      const std::optional<StopReason> cut_short = anneal(annealing);
      stop = cut_short ? *cut_short : converge();
      if (!rose_from(bound_before)) break;
    }
    if (!just_read_) read();
    if (!just_certified_) certify();

    GridSolution solution = std::move(latest_);
    if (!engine_.setup().options.beliefs) solution.beliefs = {};
    solution.labeling = engine_->labeling();
    monitor_.offer_energy(feasible_energy(model_, solution.labeling));
    if (!model_.offsets.empty()) {
      for (std::size_t p = 0; p < solution.mean.size(); ++p) solution.mean[p] += model_.offsets[p];
    }
    solution.summary = monitor_.finish(stop);
    if (too_short_to_certify())
      solution.summary.free_energy = solution.summary.free_energy_bound = {};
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
        const bool averages = engine_.iterations() >= tuned.first_averaged;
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
      const bool too_coarse = lanes_error() > options_.residual && engine_.can_raise_precision();
      const bool refine = too_coarse && (stalled || figures_.residual <= lanes_error());
      const auto residual = refine ? std::nullopt : std::optional(figures_.residual);
      if (const auto stop = monitor_.end_iteration(options_.epsilon, residual)) return *stop;
      if (refine) {
        just_read_ = false;
        engine_.raise_precision();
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

  void pass(Step step) {
    step.read_labels = monitor_.trace_wants_figures();
    const std::optional<double> free_bound = engine_.iterate(step);
    if (free_bound) monitor_.offer_bound(*free_bound);
    if (step.read_labels) engine_.trace(monitor_, free_bound);
    just_read_ = false;
  }

  void read() {
    latest_ = {};
    figures_ = engine_->read_beliefs(options_.epsilon);
    monitor_.offer_bound(engine_->lower_bound());
    just_read_ = true;
    just_certified_ = false;
  }

  /// The certificate would take longer than such a run, and show little but that it was short.
  bool too_short_to_certify() const {
    return stays_rough(options_, engine_.setup().options) && options_.max_iterations &&
           *options_.max_iterations < tuned.first_reading;
  }

  void certify() {
    engine_->deliver(latest_);
    std::visit(
        [&]<class T>(std::span<const T> costs) {
          if constexpr (std::is_floating_point_v<T>)
            clear_forbidden(model_, costs, latest_.beliefs);
        },
        model_.costs);
    just_certified_ = true;
    if (!convex_ || too_short_to_certify()) return;
    const FreeEnergyBracket bracket =
        bracket_free_energy(engine_.setup(), options_.epsilon,
                            {latest_.beliefs, engine_->dual_state(), engine_->edge_messages()});
    monitor_.offer_free_energy(bracket.lower, bracket.upper, figures_.expected_energy);
  }

  /// About how far off a probability can be through the lanes' arithmetic alone.
  double lanes_error() const {
    const double softmin_error = engine_.setup().scaling.precision == Precision::int16 ? 0.02 : 0;
    return std::min(softmin_error + 4 * engine_.resolution() / options_.epsilon, 0.1);
  }

  const GridProblem& model_;
  const SolveOptions& options_;
  Monitor& monitor_;
  AdaptiveEngine& engine_;
  BeliefFigures figures_;
  /// The per-pixel results last read, once `certify` has taken them from the engine.
  GridSolution latest_;
  const bool convex_;
  int next_reading_ = tuned.first_reading;
  bool just_read_ = false;
  bool just_certified_ = false;
};

}  // namespace

GridSolution search_beliefs(AdaptiveEngine& engine, Monitor& monitor) {
  return BeliefSearch(engine, monitor).run();
}

}  // namespace normprod::grid
