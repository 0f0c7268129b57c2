#include "denoise/noise/impulses.h"

#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <opencv2/core.hpp>
#include <optional>

namespace normprod::denoising {
namespace {

/// A normal distribution's deviation over its median absolute value.
constexpr float deviations_per_median = 1.4826F;
/// Fewer impulses than this prove nothing.
constexpr int least_count = 5;
constexpr int enough_pixels = 100'000;

/// An estimate's error varies more than the median of its residuals shows.
constexpr float local_spread = 1.1F;
constexpr float noise_spread = 1.15F;
constexpr float least_spread = 0.01F;

using Neighbours = std::array<float, 8>;

Neighbours neighbours(const cv::Mat1f& plane, int y, int x) {
  const float* above = &plane(y - 1, x);
  const float* below = &plane(y + 1, x);
  return {above[-1],       above[0],  above[1], plane(y, x - 1),
          plane(y, x + 1), below[-1], below[0], below[1]};
}

/// The sum of `counts(y, x)` over the pixels that have eight neighbours, on enough of the rows.
template <class Counts>
cv::Vec4d sum_inside(cv::Size size, Counts counts) {
  const int stride = 1 + size.area() / enough_pixels;
  return tbb::parallel_deterministic_reduce(
      tbb::blocked_range(1, std::max(1, size.height - 1), 16), cv::Vec4d(),
      [&](tbb::blocked_range<int> rows, cv::Vec4d sum) {
        for (int y = rows.begin(); y < rows.end(); ++y) {
          if (y % stride != 0) continue;
          for (int x = 1; x < size.width - 1; ++x) counts(y, x, sum);
        }
        return sum;
      },
      [](const cv::Vec4d& a, const cv::Vec4d& b) { return a + b; });
}

/// The share of samples set to `extreme`, or nothing if the image has no place that would show it.
std::optional<float> extreme_share(const Planes& samples, float extreme, float span) {
  enum { places, at_extreme, near_extreme };
  cv::Vec4d counts;
  for (const cv::Mat1f& plane : samples) {
    // Whether a place counts depends on the neighbours alone, so the share there is unbiased.
    counts += sum_inside(plane.size(), [&](int y, int x, cv::Vec4d& sum) {
      int far = 0;
      int same = 0;
      for (const float neighbour : neighbours(plane, y, x)) {
        far += std::abs(neighbour - extreme) > span / 3;
        same += neighbour == extreme;
      }
      const float distance = std::abs(plane(y, x) - extreme);
      const bool telling = (far >= 7) & (same == 0) & !std::isnan(distance);
      sum[places] += telling;
      sum[at_extreme] += telling & (distance == 0);
      sum[near_extreme] += telling & (distance > 0) & (distance < span / 8);
    });
  }
  if (counts[places] < 10 * least_count) return std::nullopt;
  const bool spike = counts[at_extreme] >= std::max<double>(least_count, 2 * counts[near_extreme]);
  return spike ? counts[at_extreme] / counts[places] : 0;
}

/// So many deviations above the number of impulses expected among `count` samples.
float most_by_chance(int count, float share, float deviations) {
  return count * share + deviations * std::sqrt(count * share * (1 - share)) + 1;
}

/// The deviation of the residuals around each sample, which impulses hardly sway.
cv::Mat1f residual_spread(const cv::Mat1f& plane, const cv::Mat1f& estimate) {
  return median(plane_of(plane.size(),
                         [&](int y, int x) {
                           return deviations_per_median * std::abs(plane(y, x) - estimate(y, x));
                         }),
                5);
}

}  // namespace

SaltAndPepper measure_salt_and_pepper(const Planes& samples, ValueRange range) {
  const std::optional<float> pepper = extreme_share(samples, range.low, range.span());
  const std::optional<float> salt = extreme_share(samples, range.high, range.span());
  return {pepper.value_or(salt.value_or(0)), salt.value_or(pepper.value_or(0))};
}

cv::Mat1f without_salt_and_pepper(const cv::Mat1f& plane, ValueRange range, SaltAndPepper shares) {
  cv::Mat1f result = plane;
  const auto remove = [&](float extreme, float share) {
    if (share == 0) return;
    const cv::Mat1f at_extreme =
        plane_of(plane.size(), [&](int y, int x) { return plane(y, x) == extreme ? 1.0F : 0.0F; });
    const cv::Mat1f near = box_sum(at_extreme, 3);
    const cv::Mat1f around = box_sum(at_extreme, 5);
    const float near_limit = std::min(most_by_chance(8, share, 3), 5.0F);
    const float around_limit = most_by_chance(24, share, 4.5F);
    result = plane_of(plane.size(), [&](int y, int x) {
      const bool cluster = near(y, x) - 1 >= near_limit && around(y, x) - 1 >= around_limit;
      return at_extreme(y, x) > 0 && !cluster ? NAN : result(y, x);
    });
  };
  remove(range.low, shares.pepper);
  remove(range.high, shares.salt);
  return result;
}

float measure_random_impulses(const Planes& samples, ValueRange range) {
  // Lone samples are counted at two distances: texture and photon noise have only the nearer kind.
  const std::array distances{0.15F * range.span(), 0.35F * range.span()};
  cv::Vec4d counts;  // For each distance: impulses seen, and seen if every sample were one.
  for (const cv::Mat1f& plane : samples) {
    const cv::Mat1f middle = median(plane, 3);
    const cv::Mat1f spread = blurred(residual_spread(plane, middle), 1.5);
    // Clipping hides the spread of dark and bright areas, so it is taken to be at least the usual.
    const auto usual = static_cast<float>(cv::mean(spread)[0]);
    counts += sum_inside(plane.size(), [&](int y, int x, cv::Vec4d& sum) {
      const float level = middle(y, x);
      float unrest = 0;
      for (const float neighbour : neighbours(plane, y, x))
        unrest = std::max(unrest, std::abs(neighbour - level));
      for (int k = 0; k < 2; ++k) {
        const float far = std::max({distances[k], 6 * spread(y, x), 5 * usual});
        // Only calm places count: the pixels of a thin line or a letter are far from the median
        // too.
        const float calm = unrest < std::max(distances[0] / 4, 2.5F * usual) ? 1 : 0;
        sum[2 * k] += std::abs(plane(y, x) - level) > far ? calm : 0;
        sum[2 * k + 1] += calm * (std::max(range.high - level - far, 0.0F) +
                                  std::max(level - far - range.low, 0.0F));
      }
    });
  }
  if (counts[2] < least_count) return 0;
  return std::min(
      {range.span() * counts[0] / counts[1], range.span() * counts[2] / counts[3], 0.5});
}

cv::Mat1f soundness(const cv::Mat1f& plane, const cv::Mat1f& estimate, RandomImpulses impulses) {
  const cv::Mat1f spread = residual_spread(plane, estimate);
  const float impulse_density = impulses.share / impulses.span;
  const float least_variance =
      square(noise_spread * impulses.sigma) + square(least_spread * impulses.span);
  return plane_of(plane.size(), [&](int y, int x) {
    const float variance = std::max(least_variance, square(local_spread * spread(y, x)));
    const float exponent = std::min(square(plane(y, x) - estimate(y, x)) / (2 * variance), 40.0F);
    const float sound_density = (1 - impulses.share) * std::exp(-exponent) /
                                std::sqrt(2 * std::numbers::pi_v<float> * variance);
    return sound_density / (sound_density + impulse_density);
  });
}

}  // namespace normprod::denoising
