#include "denoise/noise/impulses.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "denoise/noise/lone_samples.h"

namespace normprod::denoising {
namespace {

/// The least shares that are found unasked: of both salt and pepper, of others, and on one side
/// alone.
constexpr float least_extremes = 0.0005F;
constexpr float least_random = 0.005F;
constexpr float least_one_sided = 0.03F;
/// Past this share, too few samples have calm neighbours to bear it out.
constexpr float too_dense_to_count = 0.2F;
/// The tails of strong noise are lone samples too, so the network must see this much of what is
/// counted.
constexpr float least_agreement = 0.15F;
/// A line is so many extremes, or more, among the fourteen samples around one in its row or column.
constexpr float least_line = 9;

bool is_borne_out(float claimed, TwoSides counted, float least) {
  const float lesser = std::min(counted.below, counted.above);
  const float greater = std::max(counted.below, counted.above);
  return claimed > too_dense_to_count ||
         (claimed > least_agreement * greater && (lesser > least || greater > least_one_sided));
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
  const auto mean = [&](auto share) { return static_cast<float>(mean_over(cells.all, share)); };
  const Impulses claimed{std::min(mean(&Cell::pepper), share_at(seen.samples, seen.range.low)),
                         std::min(mean(&Cell::salt), share_at(seen.samples, seen.range.high)),
                         mean(&Cell::other_impulses)};
  if (expected) return claimed;
  const float extremes = claimed.pepper + claimed.salt;
  if (extremes < least_agreement * least_extremes &&
      claimed.random < least_agreement * least_random)
    return {};

  const LoneSamples lone = count_lone_samples(seen);
  Impulses found;
  if (is_borne_out(claimed.random, lone.random, least_random)) {
    const float counted = std::min(lone.random.below, lone.random.above);
    found.random = counted > least_random ? (claimed.random + counted) / 2 : claimed.random;
  }
  // Random impulses land on the extremes too.
  if (is_borne_out(extremes, lone.extremes, std::max(least_extremes, found.random / 20))) {
    found.pepper = std::max(claimed.pepper, lone.extremes.below);
    found.salt = std::max(claimed.salt, lone.extremes.above);
  }
  return found;
}

Planes without_salt_and_pepper(const Planes& samples, ValueRange range, Impulses shares) {
  return planes_of(samples.size(),
                   [&](std::size_t c) { return without_extremes(samples[c], range, shares); });
}

}  // namespace normprod::denoising
