#include <normprod/vision/tiles.h>

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <stdexcept>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace normprod {
namespace {

/// With cores smaller than this or than the overlap, nearly all of the work would be repeated.
constexpr int least_core = 16;

/// One side of the image, cut into equal parts.
struct Axis {
  int length;
  int overlap;

  int most_parts() const { return std::max(1, length / std::max(least_core, overlap)); }
  int cut(int index, int parts) const { return std::int64_t{length} * index / parts; }
  int longest_area(int parts) const {
    return std::min(length, (length + parts - 1) / parts + std::min(parts - 1, 2) * overlap);
  }
  double work(int parts) const { return length + 2.0 * (parts - 1) * std::max(overlap, 1); }
};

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
std::optional<double> add(std::optional<double> a, std::optional<double> b) {
  return a && b ? std::optional(*a + *b) : std::nullopt;
}

/// Rounds down, so that a sum of lower bounds is still one.
double add_bounds(double a, double b) {
  const double sum = a + b;
  const bool exact = sum - a == b && sum - b == a;
  return exact ? sum : std::nextafter(sum, -INFINITY);
}

}  // namespace

std::vector<Tile> plan_tiles(cv::Size image, const TilingOptions& options) {
  const Axis across{image.width, options.overlap.width};
  const Axis down{image.height, options.overlap.height};
  const int most_columns = options.whole_rows ? 1 : across.most_parts();
  const auto bytes = [&](int columns, int rows) {
    return options.fixed_bytes +
           options.area_bytes({across.longest_area(columns), down.longest_area(rows)});
  };
  if (const std::size_t least = bytes(most_columns, down.most_parts());
      least > options.max_memory) {
    throw std::runtime_error(
        fmt::format("this {}×{} job needs at least {:.0f} MB of memory, and may take {:.0f} MB; "
                    "raise --max-memory",
                    image.width, image.height, std::ceil(least / 1e6), options.max_memory / 1e6));
  }

  // More columns never need more rows, so one walk along the border of what fits finds the best.
  const auto work = [&](cv::Size grid) { return across.work(grid.width) * down.work(grid.height); };
  cv::Size best(most_columns, down.most_parts());
  for (int columns = 1, rows = down.most_parts(); columns <= most_columns; ++columns) {
    if (bytes(columns, rows) > options.max_memory) continue;
    while (rows > 1 && bytes(columns, rows - 1) <= options.max_memory) --rows;
    if (work({columns, rows}) < work(best)) best = {columns, rows};
    if (rows == 1) break;
  }

  std::vector<Tile> tiles;
  for (int row = 0; row < best.height; ++row) {
    for (int column = 0; column < best.width; ++column) {
      const cv::Point first(across.cut(column, best.width), down.cut(row, best.height));
      const cv::Point end(across.cut(column + 1, best.width), down.cut(row + 1, best.height));
      const cv::Point reach(options.overlap);
      tiles.push_back({{first, end}, cv::Rect(first - reach, end + reach) & cv::Rect({}, image)});
    }
  }
  return tiles;
}

Summary sum_of(std::span<const Summary> summaries) {
  if (summaries.empty()) throw std::invalid_argument("there are no summaries to add up");
  Summary sum = summaries.front();
  for (const Summary& summary : summaries.subspan(1)) {
    sum.energy += summary.energy;
    sum.lower_bound = add_bounds(sum.lower_bound, summary.lower_bound);
    sum.seconds += summary.seconds;
    sum.iterations = std::max(sum.iterations, summary.iterations);
    sum.stop_reason = std::max(sum.stop_reason, summary.stop_reason);
    sum.residual = std::max(sum.residual, summary.residual);
    sum.expected_energy = add(sum.expected_energy, summary.expected_energy);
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
#ifdef __GLIBC__
    // The heap keeps freed blocks, and aligned ones fit the next tile's so badly that it would
    // grow.
    if (count > 1) malloc_trim(0);
#endif
    summaries.push_back(solve_one(index, own));
    interrupted |= !part.advance(1);
  }
  JointSummary joint{sum_of(summaries), static_cast<int>(summaries.size()), count};
  if (interrupted) joint.summary.stop_reason = StopReason::interrupted;
  return joint;
}

std::string describe_scope(const JointSummary& joint, std::string_view part) {
  if (joint.models == 1) return "The energy and the bound belong to one model of the whole image.";
  const std::string count = joint.solved == joint.models
                                ? fmt::format("{}", joint.models)
                                : fmt::format("the first {} of {}", joint.solved, joint.models);
  return fmt::format(
      "The energy and the bound are sums over {} independent models, one for each {}. The bound "
      "holds for that sum.",
      count, part);
}

}  // namespace normprod
