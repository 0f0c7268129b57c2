#include "search/labeling_search.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

#include "search/decoder.h"

namespace normprod::search {
namespace {

class LabelingSearch {
 public:
  LabelingSearch(Ascent& ascent, Monitor& monitor, GridSolution& best)
      : traits_(ascent.traits()),
        tuned_(traits_.tuning.labeling),
        tuned_moves_(traits_.tuning.moves),
        ascent_(ascent),
        monitor_(monitor),
        decoder_(ascent, monitor, best),
        may_cut_(traits_.labels == 2 && traits_.polish),
        next_decoding_(traits_.entropy == Entropy::trw ? tuned_.first_decoding
                                                       : tuned_.first_blind_decoding) {}

  StopReason run() {
    ascend();
    // At ε = 0 the ascent can stall short of the LP optimum. Each time that it does, it starts
    // again from a warmer state, and cools more slowly.
    for (int round = 0; !stop_;) {
      const double gap_before = gap();
      const bool too_coarse =
          ascent_.can_raise_precision() && gap() <= ascent_.rounding_loss(decoder_.latest());
      if (gap() <= monitor_.in_energy(monitor_.options().acceptable_gap) &&
          !(too_coarse && rounding_is_harmful())) {
        return StopReason::stalled;
      }
      if (too_coarse) {
        ascent_.raise_precision();
        precision_raised_at_ = iterations_;
      } else {
        anneal(ascent_.annealing(round++));
      }
      ascend();
      if (!stop_ && !too_coarse && !(gap() < tuned_.stalled * gap_before)) {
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
    Plateau plateau(tuned_.plateau_window);
    for (bool stalled = false; !stop_;) {
      iterate(0, stalled);
      stalled |=
          plateau.reached(latest_bound_, std::isinf(gap()) ? 0 : tuned_.plateau_gain * gap());
      if (stop_ || last_decoding_ < iterations_) continue;
      if (ascent_.make_exact_for(decoder_.latest())) {
        stalled = false;
      } else if (iterations_ >= next_anchoring_ && rounding_is_harmful() &&
                 ascent_.anchor_rounding()) {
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
    return !traits_.integral && static_cast<double>(traits_.nodes) * ascent_.resolution() >
                                    tuned_.harmful_rounding * wanted_gap();
  }

  bool rounding_holds_it_back() const {
    return ascent_.can_raise_precision() && wanted_gap() > 0 && rounding_is_harmful() &&
           iterations_ > precision_raised_at_ + 2 &&
           coming_rise() < tuned_.hopeless_rise * (gap() - wanted_gap()) &&
           gap() < wanted_gap() + static_cast<double>(traits_.nodes) * ascent_.resolution();
  }

  /// The iteration limit only says when to decode for the last time, which changes no message.
  void iterate(double epsilon, bool must_decode = false) {
    const int iteration = iterations_ + 1;
    const int left =
        monitor_.options().max_iterations.value_or(INT_MAX) - monitor_.summary().iterations - 1;
    if (last_decoding_ == 0 && iteration > 2 &&
        tuned_.gap_per_rise * rise_ * iteration <= wanted_gap()) {
      next_decoding_ = std::min(next_decoding_, iteration + tuned_.decoding_notice);
    }
    const bool cuts = may_cut_ && iteration >= tuned_moves_.first_binary_cut && ascent_looks_long();
    const int until_decoding = must_decode || cuts ? 0 : std::min(next_decoding_ - iteration, left);
    const bool averaged = until_decoding == 1 || (until_decoding == 0 && iteration > 1);
    pass({.epsilon = epsilon,
          .averaging = averaged ? Averaging::for_labels : Averaging::none,
          .read_labels = until_decoding == 0,
          .last = left == 0 && epsilon == 0},
         cuts);
    if (until_decoding == 0) {
      // The gap falls about as the square of the iterations.
      const double longer = std::min(tuned_.decoding_interval, std::sqrt(gap() / wanted_gap()) - 1);
      next_decoding_ =
          iteration +
          std::clamp(static_cast<int>(iteration * std::max(longer, tuned_.least_interval)), 2,
                     tuned_.longest_interval);
    }
    stop_ = monitor_.end_iteration(epsilon);
  }

  bool ascent_looks_long() const {
    const double needed = iterations_ * std::sqrt(std::max(coming_rise() / wanted_gap(), 1.0));
    return !(needed - iterations_ / 2.0 < tuned_moves_.longest_binary_ascent);
  }

  /// While the bound has far to go, more iterations gain more than minimum cuts do.
  bool moves_may_pay() const {
    return traits_.polish && ascent_.iterations() >= tuned_moves_.first_iteration &&
           iterations_ >= tuned_moves_.interval * last_moves_ &&
           (coming_rise() < tuned_moves_.ready_rise * wanted_gap() ||
            iterations_ >= tuned_.long_run);
  }

  /// The bound cannot close a wide gap. Where optima tie, no decoding will either.
  bool labeling_lags() const {
    return !stop_ && iterations_ >= next_expansion_ &&
           gap() > monitor_.in_energy(tuned_moves_.wide_gap) + coming_rise();
  }

  void pass(Pass step, bool cuts = false) {
    const bool decodes = step.read_labels;
    const bool traces = !decodes && monitor_.trace_wants_figures();
    step.read_labels = decodes || traces;
    step.read_rivals = decodes && !cuts && !stop_ && moves_may_pay();
    step.rough = true;
    ++iterations_;
    const std::optional<double> free_bound = ascent_.iterate(step);
    if (free_bound || decodes) {
      const double before =
          std::exchange(latest_bound_, free_bound ? *free_bound : ascent_.lower_bound());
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
        next_expansion_ = tuned_moves_.expansion_interval * iterations_;
        decoder_.expand();
      }
    }
    if (cuts && !monitor_.gap_reached()) {
      may_cut_ = false;
      decoder_.cut_binary();
    }
    if (traces) ascent_.trace(monitor_, free_bound);
  }

  const Ascent::Traits traits_;
  const LabelingTuning& tuned_;
  const MoveTuning& tuned_moves_;
  Ascent& ascent_;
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
  double next_expansion_ = tuned_moves_.first_expansion;
};

}  // namespace

StopReason search_labeling(Ascent& ascent, Monitor& monitor, GridSolution& best) {
  return LabelingSearch(ascent, monitor, best).run();
}

}  // namespace normprod::search
