#include "denoise/noise/impulses.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

namespace normprod::denoising {
namespace {

/// The least shares that are found unasked: of both salt and pepper, of either alone, and of
/// others.
constexpr float least_two_sided = 0.0005F;
constexpr float least_one_sided = 0.03F;
constexpr float least_random = 0.005F;
/// A block of this many cells each way has a few of even rare impulses.
constexpr int block_cells = 3;
constexpr float least_evenness = 0.4F;
/// A line is so many extremes, or more, among the fourteen samples around one in its row or column.
constexpr float least_line = 9;

cv::Mat1f share_in(const Cells& cells, float Cell::*share) {
  return plane_of(cells.size,
                  [&](int y, int x) { return cells.all[y * cells.size.width + x].*share; });
}

float mean_of(const cv::Mat1f& shares) { return static_cast<float>(cv::mean(shares)[0]); }

/// The mean share, if three quarters of the blocks have a good part of it. Otherwise 0.
float widespread(const cv::Mat1f& shares) {
  const cv::Mat1f blocks = resized(
      shares, {std::max(shares.cols / block_cells, 1), std::max(shares.rows / block_cells, 1)});
  const float mean = mean_of(shares);
  return 4 * cv::countNonZero(blocks > least_evenness * mean) >= 3 * blocks.size().area() ? mean
                                                                                          : 0;
}

float share_at(const Planes& samples, float extreme) {
  float share = 0;
  for (const cv::Mat1f& plane : samples)
    share += 1.0F * cv::countNonZero(plane == extreme) / plane.total();
  return share / samples.size();
}

/// So many deviations above the number of impulses expected among `count` samples.
float most_by_chance(int count, float share, float deviations) {
  return count * share + deviations * std::sqrt(count * share * (1 - share)) + 1;
}

cv::Mat1f without_extremes(const cv::Mat1f& plane, ValueRange range, Impulses shares) {
  cv::Mat1f result = plane;
  const auto remove = [&](float extreme, float share) {
    if (share == 0) return;
    const cv::Mat1f at_extreme =
        plane_of(plane.size(), [&](int y, int x) { return plane(y, x) == extreme ? 1.0F : 0.0F; });
    const cv::Mat1f near = box_sum(at_extreme, {3, 3});
    const cv::Mat1f around = box_sum(at_extreme, {5, 5});
    const cv::Mat1f in_line = cv::max(box_sum(at_extreme, {15, 1}), box_sum(at_extreme, {1, 15}));
    const float line_limit = std::max(most_by_chance(14, share, 6) - 1, least_line);
    const float near_limit = std::min(most_by_chance(8, share, 3), 5.0F);
    const float around_limit = most_by_chance(24, share, 4.5F);
    result = plane_of(plane.size(), [&](int y, int x) {
      const bool cluster = near(y, x) - 1 >= near_limit && around(y, x) - 1 >= around_limit;
      const bool line = in_line(y, x) - 1 >= line_limit;
      return at_extreme(y, x) > 0 && !cluster && !line ? NAN : result(y, x);
    });
  };
  remove(range.low, shares.pepper);
  remove(range.high, shares.salt);
  return result;
}

}  // namespace

Impulses find_impulses(const Cells& cells, const Observation& seen, bool expected) {
  const cv::Mat1f pepper = share_in(cells, &Cell::pepper);
  const cv::Mat1f salt = share_in(cells, &Cell::salt);
  const cv::Mat1f others = share_in(cells, &Cell::other_impulses);
  Impulses found;
  if (expected || widespread(others) > least_random) found.random = mean_of(others);
  if (expected || widespread(pepper + salt) > 0) {
    // Random impulses land on the extremes too.
    const float least = std::max(least_two_sided, found.random / 20);
    found.pepper = std::min(mean_of(pepper), share_at(seen.samples, seen.range.low));
    found.salt = std::min(mean_of(salt), share_at(seen.samples, seen.range.high));
    if (!expected && std::min(found.pepper, found.salt) < least &&
        found.pepper + found.salt < least_one_sided) {
      found.pepper = found.salt = 0;
    }
  }
  return found;
}

Planes without_salt_and_pepper(const Planes& samples, ValueRange range, Impulses shares) {
  return planes_of(samples.size(),
                   [&](std::size_t c) { return without_extremes(samples[c], range, shares); });
}

}  // namespace normprod::denoising
