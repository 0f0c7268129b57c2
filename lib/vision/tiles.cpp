#include <normprod/vision/tiles.h>

#include <fmt/core.h>
#include <normprod/core/errors.h>

#include <algorithm>
#include <cstdint>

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
    throw NotEnoughMemory(least, options.max_memory);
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
