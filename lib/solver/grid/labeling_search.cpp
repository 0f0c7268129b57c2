#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "annealing.h"
#include "grid/searches.h"
#include "grid/widening_engine.h"
#include "monitor.h"

namespace normprod::grid {
namespace {

class LabelingSearch {
 public:
  LabelingSearch(const GridMrf& model, const SolveOptions& options, const GridOptions& grid_options,
                 Entropy entropy)
      : model_(model),
        options_(options),
        polish_(grid_options.polish),
        monitor_(options, Goal::labeling),
        engine_(model, grid_options, entropy, 0),
        next_reading_(std::min(model.width, model.height) == 1 ? 1
                      : entropy == Entropy::trw                ? 32
                                                               : 4) {}

  GridSolution run() {
    climb();
    // At ε = 0 the ascent can stall short of the LP optimum. Each time that it does, it starts
    // again from a warmer state, and cools more slowly.
    for (double steps = 100; !stop_; steps *= 2) {
      const double gap_before = gap();
      const bool widened = widen_if_limiting();
      if (!widened) anneal(steps);
      climb();
      if (!stop_ && !widened && !(gap() < 0.99 * gap_before)) stop_ = StopReason::stalled;
    }
    if (!just_read_ && stop_ != StopReason::gap) pass(0, true);
    solution_.summary = monitor_.finish(*stop_);
    return std::move(solution_);
  }

 private:
  double bound() const { return monitor_.summary().lower_bound; }
  double gap() const { return monitor_.summary().energy - bound(); }
  double wanted_gap() const { return options_.relative_gap * std::abs(bound()); }

  /// Iterates at ε = 0 until the bound's rise is small beside the gap.
  void climb() {
    Plateau plateau(10);
    while (!stop_) {
      iterate(0);
      if (plateau.reached(latest_bound_, std::isinf(gap()) ? 0 : gap() / 50)) break;
    }
    if (!stop_ && !just_read_) iterate(0, true);
  }

  void anneal(double steps) {
    const double warmest = engine_.setup().magnitudes.typical_weight / 10;
    constexpr double range = 30;
    Annealing annealing(warmest, 0, std::pow(range, -1 / steps), warmest / range);
    for (; !stop_ && !annealing.at_target(); annealing.cool()) iterate(annealing.epsilon());
  }

  /// Widens the lanes if their rounding or clipping could account for the gap.
  bool widen_if_limiting() {
    const double rounding = 4 * static_cast<double>(model_.pixels()) * engine_.resolution();
    const bool limiting = !engine_.setup().scaling.lossless || gap() <= rounding;
    if (!limiting || !engine_.can_widen()) return false;
    engine_.widen();
    return true;
  }

  void iterate(double epsilon, bool must_read = false) {
    const int iteration = monitor_.summary().iterations + 1;
    // The gap that is left is about the last rise of the bound, times the iterations so far.
    const bool first_is_due =
        solution_.labeling.empty() && iteration > 2 && rise_ * iteration <= wanted_gap();
    pass(epsilon, must_read || first_is_due || iteration >= next_reading_ ||
                      iteration == options_.max_iterations);
    if (just_read_) {
      // The gap falls about as the square of the iterations.
      const double longer = std::sqrt(gap() / wanted_gap()) - 1;
      next_reading_ =
          iteration +
          std::clamp(static_cast<int>(iteration * (longer < 0.5 ? longer : 0.5)), 2, 50);
    }
    stop_ = monitor_.end_iteration(epsilon);
  }

  void pass(double epsilon, bool read) {
    const std::optional<double> free_bound = engine_->iterate(
        with_momentum(monitor_.summary().iterations, {.epsilon = epsilon, .read_labels = read}));
    if (free_bound || read) {
      const double before =
          std::exchange(latest_bound_, free_bound ? *free_bound : engine_->lower_bound());
      rise_ = std::abs(latest_bound_ - before);
      monitor_.offer_bound(latest_bound_);
    }
    if (read) read_labeling();
    just_read_ = read;
  }

  /// Polishes once, and again for as long as that might close the gap or find the best labeling.
  void read_labeling() {
    double before = std::numeric_limits<double>::infinity();
    for (int round = 1;; ++round) {
      if (polish_) engine_->polish();
      GridLabeling labeling = engine_->labeling();
      const double energy = feasible_energy(model_, labeling);
      if (monitor_.offer_energy(energy)) {
        solution_.labeling = std::move(labeling);
        engine_->hand_over(solution_);
      }
      const double gain = before - energy;
      const double goal = options_.relative_gap > 0 && monitor_.summary().iterations < 64
                              ? bound() + wanted_gap()
                              : monitor_.summary().energy;
      const double hope = round == 1 ? 2 * (goal - bound()) : gain;
      const bool promising = hope > 0 && energy - hope < goal;
      if (!polish_ || !promising || round == 6 || monitor_.gap_reached() || monitor_.out_of_time())
        return;
      before = energy;
    }
  }

  const GridMrf& model_;
  const SolveOptions& options_;
  const bool polish_;
  Monitor monitor_;
  WideningEngine engine_;
  GridSolution solution_;
  std::optional<StopReason> stop_;
  double latest_bound_ = -std::numeric_limits<double>::infinity();
  double rise_ = std::numeric_limits<double>::infinity();
  int next_reading_;
  bool just_read_ = false;
};

}  // namespace

GridSolution search_labeling(const GridMrf& model, const SolveOptions& options,
                             const GridOptions& grid_options, Entropy entropy) {
  return LabelingSearch(model, options, grid_options, entropy).run();
}

}  // namespace normprod::grid
