#include "grid/search/labeling_search.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

namespace normprod::grid {
namespace {

constexpr LabelingTuning tuned = tuning.labeling;

int latest_first_decoding(const EngineSetup& setup) {
  if (std::min(setup.model.width, setup.model.height) == 1) return 1;
  return setup.entropy == Entropy::trw ? tuned.first_decoding : tuned.first_blind_decoding;
}

class LabelingSearch {
 public:
  LabelingSearch(AdaptiveEngine& engine, Monitor& monitor, GridSolution& best)
      : model_(engine.setup().model),
        engine_(engine),
        monitor_(monitor),
        best_(best),
        next_decoding_(latest_first_decoding(engine.setup())) {}

  StopReason run() {
    ascend();
    // At ε = 0 the ascent can stall short of the LP optimum. Each time that it does, it starts
    // again from a warmer state, and cools more slowly.
    for (int round = 0; !stop_;) {
      const double gap_before = gap();
      const bool too_coarse = precision_limits() && engine_.can_raise_precision();
      if (too_coarse) {
        engine_.raise_precision();
      } else {
        anneal(engine_.annealing(round++));
      }
      ascend();
      if (!stop_ && !too_coarse && !(gap() < tuned.stalled * gap_before))
        return StopReason::stalled;
    }
    if (last_decoding_ < iterations_ && stop_ != StopReason::gap)
      pass({.averaging = Averaging::for_labels, .read_labels = true});
    return *stop_;
  }

 private:
  double bound() const { return monitor_.summary().lower_bound; }
  double gap() const { return monitor_.summary().energy - bound(); }
  double wanted_gap() const { return monitor_.options().relative_gap * std::abs(bound()); }

  /// Iterates at ε = 0 until the bound's rise is small beside the gap.
  void ascend() {
    Plateau plateau(tuned.plateau_window);
    while (!stop_) {
      iterate(0);
      if (plateau.reached(latest_bound_, std::isinf(gap()) ? 0 : tuned.plateau_gain * gap())) break;
    }
    if (!stop_ && last_decoding_ < iterations_) iterate(0, true);
  }

  void anneal(Annealing annealing) {
    for (; !stop_ && !annealing.at_target(); annealing.cool()) iterate(annealing.epsilon());
  }

  /// True if the lanes' rounding or clipping could account for the gap.
  bool precision_limits() const {
    const double rounding = 4 * static_cast<double>(model_.pixels()) * engine_.resolution();
    return !engine_.setup().scaling.lossless || gap() <= rounding;
  }

  /// The iteration limit only says when to decode for the last time, which changes no message.
  void iterate(double epsilon, bool must_decode = false) {
    const int iteration = iterations_ + 1;
    const int left =
        monitor_.options().max_iterations.value_or(INT_MAX) - monitor_.summary().iterations - 1;
    if (last_decoding_ == 0 && iteration > 2 &&
        tuned.gap_per_rise * rise_ * iteration <= wanted_gap()) {
      next_decoding_ = std::min(next_decoding_, iteration + 1);
    }
    const int until_decoding = must_decode ? 0 : std::min(next_decoding_ - iteration, left);
    const bool averaged = until_decoding == 1 || (until_decoding == 0 && iteration > 1);
    pass({.epsilon = epsilon,
          .averaging = averaged ? Averaging::for_labels : Averaging::none,
          .read_labels = until_decoding == 0,
          .last = left == 0 && epsilon == 0});
    if (until_decoding == 0) {
      // The gap falls about as the square of the iterations.
      const double longer = std::min(tuned.decoding_interval, std::sqrt(gap() / wanted_gap()) - 1);
      next_decoding_ =
          iteration + std::clamp(static_cast<int>(iteration * longer), 2, tuned.longest_interval);
    }
    stop_ = monitor_.end_iteration(epsilon);
  }

  void pass(Step step) {
    const bool decodes = step.read_labels;
    const bool traces = !decodes && monitor_.trace_wants_figures();
    step.read_labels = decodes || traces;
    step.rough = true;
    ++iterations_;
    const std::optional<double> free_bound = engine_.iterate(step);
    if (free_bound || decodes) {
      const double before =
          std::exchange(latest_bound_, free_bound ? *free_bound : engine_->lower_bound());
      rise_ = std::abs(latest_bound_ - before);
      monitor_.offer_bound(latest_bound_);
    }
    if (decodes) decode();
    if (traces) engine_.trace(monitor_, free_bound);
  }

  /// Polishes once, and again for as long as that might close the gap or, in a long run, give the
  /// best labeling so far.
  void decode() {
    last_decoding_ = iterations_;
    const bool polish = engine_.setup().options.polish;
    double before = std::numeric_limits<double>::infinity();
    for (int round = 1;; ++round) {
      if (polish) engine_->polish();
      GridLabeling labeling = engine_->labeling();
      const double energy = feasible_energy(model_, labeling);
      if (monitor_.offer_energy(energy)) {
        best_.labeling = std::move(labeling);
        engine_->deliver(best_);
      }
      const double goal = wanted_gap() > 0 && iterations_ < tuned.long_run
                              ? bound() + wanted_gap()
                              : monitor_.summary().energy;
      const double hope = round == 1 ? goal - bound() : before - energy;
      const bool promising = hope > 0 && energy - hope < goal;
      const bool must_end = stop_ || monitor_.gap_reached() || monitor_.out_of_time();
      if (!polish || !promising || round == tuned.most_polishings || must_end) return;
      before = energy;
    }
  }

  const GridProblem& model_;
  AdaptiveEngine& engine_;
  Monitor& monitor_;
  GridSolution& best_;
  std::optional<StopReason> stop_;
  int iterations_ = 0;
  /// The last bound, which momentum may have left below the best, and how much it changed.
  double latest_bound_ = -std::numeric_limits<double>::infinity();
  double rise_ = std::numeric_limits<double>::infinity();
  /// A labeling costs several iterations, so it is decoded only when it might close the gap.
  int next_decoding_;
  int last_decoding_ = 0;
};

}  // namespace

StopReason search_labeling(AdaptiveEngine& engine, Monitor& monitor, GridSolution& best) {
  return LabelingSearch(engine, monitor, best).run();
}

}  // namespace normprod::grid
