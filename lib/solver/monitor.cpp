#include "monitor.h"

#include <normprod/core/require.h>
#include <normprod/core/rounding.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <utility>

namespace normprod {
namespace {

constexpr std::size_t longest_trace = 1000;
/// Bounds are lowered to cover rounding, so a closed gap may not read as exactly 0.
constexpr double closed_gap = 1e-10;
/// An energy is a rounded sum, and may fall below an exact bound by this share of its terms.
constexpr double energy_rounding = 1e-10;

}  // namespace

Monitor::Monitor(const SolveOptions& options, Goal goal, double cancelling)
    : options_(options), goal_(goal), cancelling_(cancelling) {
  validate(options);
  summary_.epsilon = options.epsilon;
}

bool Monitor::offer_energy(double energy) {
  assert(!std::isnan(energy));
  if (!(energy < summary_.energy)) return false;
  summary_.energy = energy;
  return true;
}

void Monitor::offer_bound(double lower_bound) {
  assert(!std::isnan(lower_bound));
  summary_.lower_bound = std::max(summary_.lower_bound, lower_bound);
}

void Monitor::offer_free_energy(double lower, double upper, double expected_energy) {
  assert(!std::isnan(lower) && !std::isnan(upper));
  summary_.free_energy_bound = std::max(summary_.free_energy_bound.value_or(lower), lower);
  summary_.free_energy = upper;
  summary_.expected_energy = expected_energy;
}

bool Monitor::trace_wants_figures() const {
  // Iterations 1, 2, 3, 4, 6, 8, 12, 16, 24, …, but not the last, which is read in any case.
  const unsigned coming = summary_.iterations + 1;
  return options_.full_trace && coming >> std::countr_zero(coming) <= 3 &&
         summary_.iterations + 1 != options_.max_iterations;
}

void Monitor::add_to_trace(double energy, double lower_bound) {
  traced_.energy = std::min(traced_.energy, energy);
  traced_.lower_bound = std::max(traced_.lower_bound, lower_bound);
}

double Monitor::in_energy(double relative_gap) const {
  const double energy = std::isinf(summary_.energy) ? summary_.lower_bound : summary_.energy;
  return relative_gap * std::min(std::abs(energy), std::abs(energy - origin_));
}

bool Monitor::gap_reached() const {
  return summary_.relative_gap() <= closed_gap ||
         (std::isfinite(summary_.energy) &&
          summary_.energy - summary_.lower_bound <= in_energy(options_.relative_gap));
}

bool Monitor::out_of_time() const {
  return options_.time_limit && seconds() >= *options_.time_limit;
}

double Monitor::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

std::optional<StopReason> Monitor::end_iteration(double epsilon, std::optional<double> residual) {
  ++summary_.iterations;
  if (options_.epsilon > 0 && residual) summary_.residual = residual;
  latest_ = {.iteration = summary_.iterations,
             .epsilon = epsilon,
             .residual = residual ? residual : latest_.residual};
  report(seconds());
  keep_in_trace(latest_);

  if (goal_ == Goal::labeling && gap_reached()) return StopReason::gap;
  if (goal_ == Goal::beliefs && epsilon <= options_.epsilon && residual &&
      *residual <= options_.residual) {
    return StopReason::converged;
  }
  if (goal_ == Goal::beliefs && summary_.free_energy &&
      summary_.free_energy_gap() <= options_.free_energy_gap) {
    return StopReason::gap;
  }
  if (interrupted_) return StopReason::interrupted;
  if (summary_.iterations == options_.max_iterations) return StopReason::iterations;
  if (out_of_time()) return StopReason::time;
  return std::nullopt;
}

bool Monitor::stop_requested() {
  constexpr double seconds_between_reports = 0.05;
  if (const double now = seconds(); now >= latest_.seconds + seconds_between_reports) report(now);
  return interrupted_ || out_of_time();
}

bool Monitor::overdue() {
  constexpr double grace_seconds = 0.25;
  if (!stop_requested()) return false;
  return seconds() >
         grace_seconds + (interrupted_ ? last_consent_ : options_.time_limit.value_or(0));
}

double Monitor::share_of_limit() const {
  if (out_of_time()) return 1;
  return std::max(
      options_.max_iterations ? 1.0 * summary_.iterations / *options_.max_iterations : 0,
      options_.time_limit ? seconds() / *options_.time_limit : 0);
}

void Monitor::report(double now) {
  latest_.seconds = now;
  latest_.energy = std::min(summary_.energy, traced_.energy);
  latest_.lower_bound = std::max(summary_.lower_bound, traced_.lower_bound);
  interrupted_ = interrupted_ || (options_.keep_going && !options_.keep_going(latest_));
  if (!interrupted_) last_consent_ = now;
}

void Monitor::keep_in_trace(const TracePoint& point) {
  const auto skipped = [this](const TracePoint& at) {
    return (at.iteration - 1) % trace_step_ != 0;
  };
  if (skipped(point)) return;
  summary_.trace.push_back(point);
  if (summary_.trace.size() < longest_trace) return;
  trace_step_ *= 2;
  std::erase_if(summary_.trace, skipped);
}

void Monitor::settle(double& lower, double upper, double terms) const {
  require<std::logic_error>(
      !(lower - upper > energy_rounding * (std::abs(upper) + terms)),
      "a fault in normprod: its lower bound of {} lies above its upper bound of {}", lower, upper);
  lower = std::min(lower, upper);
}

Summary Monitor::finish(StopReason reason) {
  settle(summary_.lower_bound, summary_.energy, cancelling_);
  if (summary_.epsilon_bound) {
    // A labeling is a belief without entropy, and no belief has more than the ε bound's worth.
    const double most_entropy = *summary_.epsilon_bound;
    const double from_lp = add_down(summary_.lower_bound, lowered(-most_entropy, 1e4));
    summary_.free_energy = std::min(summary_.free_energy.value_or(HUGE_VAL), summary_.energy);
    summary_.free_energy_bound = std::max(summary_.free_energy_bound.value_or(from_lp), from_lp);
    settle(*summary_.free_energy_bound, *summary_.free_energy, cancelling_ + most_entropy);
  }
  summary_.stop_reason = reason;
  latest_.seconds = summary_.seconds = seconds();
  latest_.energy = summary_.energy;
  latest_.lower_bound = summary_.lower_bound;
  for (TracePoint& point : summary_.trace) {
    point.lower_bound = std::min(point.lower_bound, summary_.lower_bound);
  }
  if (!summary_.trace.empty() && summary_.trace.back().iteration == latest_.iteration) {
    summary_.trace.pop_back();
  }
  summary_.trace.push_back(latest_);
  return std::move(summary_);
}

bool Plateau::reached(double value, double least_gain) {
  best_ = std::max(best_, value);
  if (++seen_ % window_ != 0) return false;
  const double gain = best_ - std::exchange(best_before_window_, best_);
  return !(gain > least_gain);
}

}  // namespace normprod
