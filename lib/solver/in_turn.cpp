#include <normprod/solver/in_turn.h>

#include <normprod/core/require.h>
#include <normprod/core/rounding.h>
#include <normprod/core/trim_heap.h>

#include <algorithm>
#include <chrono>

namespace normprod {
namespace {

/// The figures of a model after `iteration`, or its last if it stopped sooner.
const TracePoint& point_at(const Summary& summary, int iteration) {
  const auto later = std::ranges::upper_bound(summary.trace, iteration, {}, &TracePoint::iteration);
  return later == summary.trace.begin() ? *later : *std::prev(later);
}

std::vector<TracePoint> summed_trace(std::span<const Summary> summaries) {
  std::vector<TracePoint> trace;
  for (const TracePoint& step :
       std::ranges::max_element(summaries, {}, &Summary::iterations)->trace) {
    TracePoint& sum = trace.emplace_back(TracePoint{.iteration = step.iteration});
    for (const Summary& summary : summaries) {
      if (summary.trace.empty()) return {};
      const TracePoint& point = point_at(summary, step.iteration);
      sum.seconds += point.seconds;
      sum.energy += point.energy;
      sum.lower_bound += point.lower_bound;
      sum.epsilon = std::max(sum.epsilon, point.epsilon);
      sum.residual = std::max(sum.residual, point.residual);
    }
  }
  return trace;
}

/// A sum that is known only if both terms are.
std::optional<double> add(std::optional<double> a, std::optional<double> b,
                          double (*rounded)(double, double) = add_up) {
  return a && b ? std::optional(rounded(*a, *b)) : std::nullopt;
}

}  // namespace

Summary sum_of(std::span<const Summary> summaries) {
  require(!summaries.empty(), "there are no summaries to add up");
  Summary sum = summaries.front();
  for (const Summary& summary : summaries.subspan(1)) {
    sum.energy += summary.energy;
    sum.lower_bound = add_down(sum.lower_bound, summary.lower_bound);
    sum.seconds += summary.seconds;
    sum.iterations = std::max(sum.iterations, summary.iterations);
    sum.stop_reason = std::max(sum.stop_reason, summary.stop_reason);
    sum.residual = std::max(sum.residual, summary.residual);
    sum.expected_energy = add(sum.expected_energy, summary.expected_energy);
    sum.free_energy = add(sum.free_energy, summary.free_energy);
    sum.free_energy_bound = add(sum.free_energy_bound, summary.free_energy_bound, add_down);
    sum.epsilon_bound = add(sum.epsilon_bound, summary.epsilon_bound);
    sum.lp_upper_bound = add(sum.lp_upper_bound, summary.lp_upper_bound);
  }
  sum.trace = summed_trace(summaries);
  return sum;
}

JointSummary solve_in_turn(int count, const SolveOptions& options, const Progress& progress,
                           const SolveOne& solve_one) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<Summary> summaries;
  bool interrupted = false;
  for (int index = 0; index < count && !interrupted; ++index) {
    const Progress part = progress.part(1.0 * index / count, (index + 1.0) / count);
    SolveOptions own = options;
    if (options.time_limit) {
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
      own.time_limit = std::max(0.0, *options.time_limit - spent.count()) / (count - index);
    }
    own.keep_going = [&](const TracePoint& point) {
      // With no limit in sight, the share only approaches 1.
      const int expected = options.max_iterations.value_or(point.iteration + 30);
      interrupted |= !part.advance(1.0 * point.iteration / expected);
      interrupted |= options.keep_going && !options.keep_going(point);
      return !interrupted;
    };
    if (count > 1) trim_heap();
    summaries.push_back(solve_one(index, own));
    interrupted |= !part.advance(1);
  }
  JointSummary joint{sum_of(summaries), static_cast<int>(summaries.size()), count};
  if (interrupted) joint.summary.stop_reason = StopReason::interrupted;
  return joint;
}

}  // namespace normprod
