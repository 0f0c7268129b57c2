#include "grid/labeling_search.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

#include "grid/schedules.h"

namespace normprod::grid {
namespace {

int latest_first_reading(const GridMrf& model, Entropy entropy) {
  if (std::min(model.width, model.height) == 1) return 1;
  return entropy == Entropy::trw ? 32 : 4;  // The other entropies have no bound to go by.
}

}  // namespace

LabelingSearch::LabelingSearch(const GridMrf& model, const GridOptions& grid_options,
                               Entropy entropy, Monitor& monitor, GridSolution& best,
                               const Split& start)
    : model_(model),
      monitor_(monitor),
      best_(best),
      engine_(model, grid_options, entropy, 0, start),
      next_reading_(latest_first_reading(model, entropy)) {}

StopReason LabelingSearch::run() {
  climb();
  // At ε = 0 the ascent can stall short of the LP optimum. Each time that it does, it starts again
  // from a warmer state, and cools more slowly.
  for (int round = 0; !stop_;) {
    const double gap_before = gap();
    const bool widened = widen_if_limiting();
    if (!widened) anneal(round++);
    climb();
    if (!stop_ && !widened && !(gap() < 0.99 * gap_before)) return StopReason::stalled;
  }
  if (last_reading_ < iterations_ && stop_ != StopReason::gap)
    pass({.averaging = Averaging::for_labels, .read_labels = true});
  return *stop_;
}

double LabelingSearch::wanted_gap() const {
  return monitor_.options().relative_gap * std::abs(bound());
}

/// Iterates at ε = 0 until the bound's rise is small beside the gap.
void LabelingSearch::climb() {
  Plateau plateau(10);
  while (!stop_) {
    iterate(0);
    if (plateau.reached(latest_bound_, std::isinf(gap()) ? 0 : gap() / 50)) break;
  }
  if (!stop_ && last_reading_ < iterations_) iterate(0, true);
}

void LabelingSearch::anneal(int round) {
  Annealing annealing = annealing_round(engine_.setup().magnitudes, 0, round);
  for (; !stop_ && !annealing.at_target(); annealing.cool()) iterate(annealing.epsilon());
}

/// Widens the lanes if their rounding or clipping could account for the gap.
bool LabelingSearch::widen_if_limiting() {
  const double rounding = 4 * static_cast<double>(model_.pixels()) * engine_.resolution();
  const bool limiting = !engine_.setup().scaling.lossless || gap() <= rounding;
  if (!limiting || !engine_.can_widen()) return false;
  engine_.widen();
  return true;
}

void LabelingSearch::iterate(double epsilon, bool must_read) {
  const int iteration = iterations_ + 1;
  const int left =
      monitor_.options().max_iterations.value_or(INT_MAX) - monitor_.summary().iterations - 1;
  // The gap that is left is a little less than the last rise of the bound, times the iterations so
  // far.
  if (last_reading_ == 0 && iteration > 2 && 0.8 * rise_ * iteration <= wanted_gap()) {
    next_reading_ = std::min(next_reading_, iteration + 1);
  }
  const int until_reading = must_read ? 0 : std::min(next_reading_ - iteration, left);
  const bool averaged = until_reading == 1 || (until_reading == 0 && iteration > 1);
  pass({.epsilon = epsilon,
        .averaging = averaged ? Averaging::for_labels : Averaging::none,
        .read_labels = until_reading == 0,
        .last = left == 0 && epsilon == 0});
  if (until_reading == 0) {
    // The gap falls about as the square of the iterations.
    const double longer = std::sqrt(gap() / wanted_gap()) - 1;
    next_reading_ =
        iteration + std::clamp(static_cast<int>(iteration * (longer < 0.5 ? longer : 0.5)), 2, 50);
  }
  stop_ = monitor_.end_iteration(epsilon);
}

void LabelingSearch::pass(Step step) {
  const bool read = step.read_labels;
  const bool glimpse = !read && monitor_.wants_glimpse();
  step.read_labels = read || glimpse;
  step.rough = true;
  // A caller who allows so few iterations is counting their time.
  const bool round_trips = monitor_.options().max_iterations.value_or(INT_MAX) > 4;
  const std::optional<double> free_bound =
      engine_->iterate(with_momentum(iterations_++, round_trips, step));
  if (free_bound || read) {
    const double before =
        std::exchange(latest_bound_, free_bound ? *free_bound : engine_->lower_bound());
    rise_ = std::abs(latest_bound_ - before);
    monitor_.offer_bound(latest_bound_);
  }
  if (read) read_labeling();
  if (glimpse) engine_.show(monitor_, free_bound);
}

/// Polishes once, and again for as long as that might close the gap or, in a long run, give the
/// best labeling so far.
void LabelingSearch::read_labeling() {
  last_reading_ = iterations_;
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
    const double goal =
        wanted_gap() > 0 && iterations_ < 64 ? bound() + wanted_gap() : monitor_.summary().energy;
    const double hope = round == 1 ? goal - bound() : before - energy;
    const bool promising = hope > 0 && energy - hope < goal;
    const bool must_end = stop_ || monitor_.gap_reached() || monitor_.out_of_time();
    if (!polish || !promising || round == 6 || must_end) return;
    before = energy;
  }
}

}  // namespace normprod::grid
