#include "grid/search/labeling_search.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

#include "grid/search/decoder.h"

namespace normprod::grid {
namespace {

constexpr LabelingTuning tuned = tuning.labeling;

class LabelingSearch {
 public:
  LabelingSearch(AdaptiveEngine& engine, Monitor& monitor, GridSolution& best)
      : model_(engine.setup().model),
        engine_(engine),
        monitor_(monitor),
        decoder_(engine, monitor, best),
        may_cut_(model_.labels == 2 && engine.setup().options.polish),
        next_decoding_(engine.setup().entropy == Entropy::trw ? tuned.first_decoding
                                                              : tuned.first_blind_decoding) {}

  StopReason run() {
    ascend();
    // At ε = 0 the ascent can stall short of the LP optimum. Each time that it does, it starts
    // again from a warmer state, and cools more slowly.
    for (int round = 0; !stop_;) {
      const double gap_before = gap();
      const bool too_coarse = engine_.can_raise_precision() && precision_limits();
      if (gap() <= monitor_.in_energy(monitor_.options().acceptable_gap) &&
          !(too_coarse && rounding_is_harmful())) {
        return StopReason::stalled;
      }
      if (too_coarse) {
        engine_.raise_precision();
        precision_raised_at_ = iterations_;
      } else {
        anneal(engine_.annealing(round++));
      }
      ascend();
      if (!stop_ && !too_coarse && !(gap() < tuned.stalled * gap_before)) {
        decoder_.expand();
        return monitor_.gap_reached() ? StopReason::gap : StopReason::stalled;
      }
    }
    if (last_decoding_ < iterations_ && stop_ != StopReason::gap)
      pass({.averaging = Averaging::for_labels, .read_labels = true});
    return *stop_;
  }

 private:
  double gap() const { return monitor_.summary().energy - monitor_.summary().lower_bound; }
  double wanted_gap() const { return monitor_.in_energy(monitor_.options().relative_gap); }
  /// What is left for the bound to rise, if it nears its limit as 1 / iterations².
  double coming_rise() const { return rise_ * iterations_ / 2; }

  /// Iterates at ε = 0 until the bound's rise is small beside the gap.
  void ascend() {
    Plateau plateau(tuned.plateau_window);
    for (bool stalled = false; !stop_;) {
      iterate(0, stalled);
      stalled |= plateau.reached(latest_bound_, std::isinf(gap()) ? 0 : tuned.plateau_gain * gap());
      if (stop_ || last_decoding_ < iterations_) continue;
      if (engine_.is_relaxed() && engine_.make_exact_up_to(decoder_.longest_jump())) {
        stalled = false;
      } else if (iterations_ >= next_anchoring_ && engine_.setup().entropy == Entropy::trw &&
                 rounding_is_harmful()) {
        engine_->anchor_rounding();
        next_anchoring_ = 2 * iterations_;
        stalled = false;
      } else if (stalled || rounding_holds_it_back()) {
        return;
      }
    }
  }

  void anneal(Annealing annealing) {
    for (; !stop_ && !annealing.at_target(); annealing.cool()) iterate(annealing.epsilon());
  }

  /// Each cost loses a unit on average.
  bool rounding_is_harmful() const {
    return !engine_.setup().magnitudes.integral &&
           static_cast<double>(model_.pixels()) * engine_.resolution() >
               tuned.harmful_rounding * wanted_gap();
  }

  bool rounding_holds_it_back() const {
    return engine_.can_raise_precision() && wanted_gap() > 0 && rounding_is_harmful() &&
           iterations_ > precision_raised_at_ + 2 &&
           coming_rise() < tuned.hopeless_rise * (gap() - wanted_gap()) &&
           gap() < wanted_gap() + static_cast<double>(model_.pixels()) * engine_.resolution();
  }

  /// True if the lanes' clipping could account for the gap, or their rounding of costs and weights.
  bool precision_limits() const {
    return !engine_.setup().scaling.lossless ||
           gap() <= (4 * static_cast<double>(model_.pixels()) + decoder_.total_penalty()) *
                        engine_.resolution();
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
    const bool cuts = may_cut_ && iteration >= tuning.moves.first_binary_cut && ascent_looks_long();
    const int until_decoding = must_decode || cuts ? 0 : std::min(next_decoding_ - iteration, left);
    const bool averaged = until_decoding == 1 || (until_decoding == 0 && iteration > 1);
    pass({.epsilon = epsilon,
          .averaging = averaged ? Averaging::for_labels : Averaging::none,
          .read_labels = until_decoding == 0,
          .last = left == 0 && epsilon == 0},
         cuts);
    if (until_decoding == 0) {
      // The gap falls about as the square of the iterations.
      const double longer = std::min(tuned.decoding_interval, std::sqrt(gap() / wanted_gap()) - 1);
      next_decoding_ =
          iteration +
          std::clamp(static_cast<int>(iteration * std::max(longer, tuned.least_interval)), 2,
                     tuned.longest_interval);
    }
    stop_ = monitor_.end_iteration(epsilon);
  }

  bool ascent_looks_long() const {
    const double needed = iterations_ * std::sqrt(std::max(coming_rise() / wanted_gap(), 1.0));
    return !(needed - iterations_ / 2.0 < tuning.moves.longest_binary_ascent);
  }

  /// While the bound has far to go, more iterations gain more than minimum cuts do.
  bool moves_may_pay() const {
    return engine_.setup().options.polish && engine_.iterations() >= tuning.moves.first_iteration &&
           iterations_ >= tuning.moves.interval * last_moves_ &&
           (coming_rise() < tuning.moves.ready_rise * wanted_gap() ||
            iterations_ >= tuned.long_run);
  }

  /// The bound cannot close a wide gap. Where optima tie, no decoding will either.
  bool labeling_lags() const {
    return !stop_ && iterations_ >= next_expansion_ &&
           gap() > monitor_.in_energy(tuning.moves.wide_gap) + coming_rise();
  }

  void pass(Step step, bool cuts = false) {
    const bool decodes = step.read_labels;
    const bool traces = !decodes && monitor_.trace_wants_figures();
    step.read_labels = decodes || traces;
    step.read_rivals = decodes && !cuts && !stop_ && moves_may_pay();
    step.rough = true;
    ++iterations_;
    const std::optional<double> free_bound = engine_.iterate(step);
    if (free_bound || decodes) {
      const double before =
          std::exchange(latest_bound_, free_bound ? *free_bound : engine_->lower_bound());
      rise_ = std::abs(latest_bound_ - before);
      monitor_.offer_bound(latest_bound_);
    }
    if (decodes) {
      last_decoding_ = iterations_;
      decoder_.decode(stop_.has_value() || cuts);
      if (step.read_rivals) {
        last_moves_ = iterations_;
        decoder_.settle_doubts();
      }
      if (labeling_lags()) {
        next_expansion_ = tuning.moves.expansion_interval * iterations_;
        decoder_.expand();
      }
    }
    if (cuts && !monitor_.gap_reached()) {
      may_cut_ = false;
      decoder_.cut_binary();
    }
    if (traces) engine_.trace(monitor_, free_bound);
  }

  const GridProblem& model_;
  AdaptiveEngine& engine_;
  Monitor& monitor_;
  Decoder decoder_;
  bool may_cut_;
  /// Rounding anew costs more than an iteration, and unsettles the ascent.
  int next_anchoring_ = 0;
  std::optional<StopReason> stop_;
  int iterations_ = 0;
  /// The last bound, which momentum may have left below the best, and how much it changed.
  double latest_bound_ = -HUGE_VAL;
  double rise_ = HUGE_VAL;
  int precision_raised_at_ = 0;
  /// A labeling costs several iterations, so it is decoded only when it might close the gap.
  int next_decoding_;
  int last_decoding_ = 0;
  int last_moves_ = 0;
  double next_expansion_ = tuning.moves.first_expansion;
};

}  // namespace

StopReason search_labeling(AdaptiveEngine& engine, Monitor& monitor, GridSolution& best) {
  return LabelingSearch(engine, monitor, best).run();
}

}  // namespace normprod::grid
