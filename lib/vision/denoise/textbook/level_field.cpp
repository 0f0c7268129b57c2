#include "denoise/textbook/level_field.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "denoise/fill.h"

namespace normprod::denoising {
namespace {

/// Holds a pixel that has no data and no smoothness where it starts.
constexpr float faint = 1e-3F;
/// A pixel's window of labels is centred this share of the way from the median to a trusted value.
/// A hot result sinks to that centre, and should melt into the noise, not stay a median filter's.
constexpr float towards_pixel = 0.75F;

/// A normal distribution's deviation over its median absolute value, and a tenth more: a median's
/// error varies more than its residuals show.
constexpr float deviations_per_median = 1.63F;
constexpr float noise_spread = 1.15F;
constexpr float least_spread = 0.01F;

/// Each sample's probability of not being one of a `share` of impulses, which are drawn from
/// `span`.
cv::Mat1f soundness(const cv::Mat1f& plane, const cv::Mat1f& middle, float share, float span,
                    float sigma) {
  const cv::Mat1f spread = median(
      plane_of(plane.size(), [&](int y, int x) { return std::abs(plane(y, x) - middle(y, x)); }),
      5);
  const float least_variance = square(noise_spread * sigma) + square(least_spread * span);
  return plane_of(plane.size(), [&](int y, int x) {
    const float variance = std::max(least_variance, square(deviations_per_median * spread(y, x)));
    const float exponent = std::min(square(plane(y, x) - middle(y, x)) / (2 * variance), 40.0F);
    const float density =
        (1 - share) * std::exp(-exponent) / std::sqrt(2 * std::numbers::pi_v<float> * variance);
    return density / (density + share / span);
  });
}

/// Edges weaken across what is still a step in the blurred image. `soft` is the squared step at
/// which that begins.
Planes contrast_weights(const Planes& planes, double blur, float soft) {
  const Planes smooth =
      planes_of(planes.size(), [&](std::size_t c) { return blurred(planes[c], blur); });
  const cv::Size size = planes[0].size();
  return planes_of(2, [&](std::size_t way) {
    return plane_of(size, [&](int y, int x) {
      const cv::Point next = way == 0 ? cv::Point(std::min(x + 1, size.width - 1), y)
                                      : cv::Point(x, std::min(y + 1, size.height - 1));
      float contrast = 0;
      for (const cv::Mat1f& plane : smooth) contrast += square(plane(next) - plane(y, x));
      return 1 / std::sqrt(1 + contrast / (soft * planes.size()));
    });
  });
}

LevelField noisy_field(const Planes& observed, const Planes& trusts) {
  const std::size_t planes = observed.size();
  const cv::Size size = observed[0].size();
  const cv::Mat1f trust = plane_of(size, [&](int y, int x) {
    float sum = 0;
    for (const cv::Mat1f& plane : trusts) sum += plane(y, x);
    return std::max(sum / planes, faint);
  });
  // The answer lies near the median, unless that is further from the pixel than noise explains.
  const Planes centre = planes_of(planes, [&](std::size_t c) {
    const cv::Mat1f middle = median(observed[c], 3);
    return plane_of(size, [&](int y, int x) {
      const float value = observed[c](y, x);
      return std::lerp(std::clamp(middle(y, x), value - 1.9F, value + 1.9F), value,
                       towards_pixel * trust(y, x));
    });
  });
  return {.target = to_opponent(observed),
          .precision = Planes(planes, trust),
          .centre = to_opponent(centre),
          .edge_weights = contrast_weights(observed, 1.1, 0.15F),
          .opponent = true};
}

LevelField gappy_field(const Planes& observed, const Planes& trusts) {
  const auto exact_where_sound = [&](std::size_t c) {
    return plane_of(trusts[c].size(), [&](int y, int x) {
      return trusts[c](y, x) > 0.5F ? LevelField::exact : faint;
    });
  };
  return {.target = observed,
          .precision = planes_of(trusts.size(), exact_where_sound),
          .centre = observed,
          .edge_weights = contrast_weights(observed, 0.7, 1)};
}

}  // namespace

LevelField level_field(const Observation& seen, const NoiseModel& noise,
                       const Stabiliser& stabiliser) {
  const std::size_t colours = seen.samples.size();
  Planes observed =
      planes_of(colours, [&](std::size_t c) { return stabiliser.forward(seen.filled[c]); });
  Planes trust = planes_of(colours, [&](std::size_t c) { return presence(seen.samples[c]); });
  for (std::size_t c = 0; c < colours && noise.impulses.random > 0; ++c) {
    const cv::Mat1f middle = median(observed[c], 3);
    trust[c] = trust[c].mul(soundness(observed[c], middle, noise.impulses.random, stabiliser.span(),
                                      noise.noiseless ? 0 : 1));
    observed[c] = middle + trust[c].mul(observed[c] - middle);
  }
  return noise.noiseless ? gappy_field(observed, trust) : noisy_field(observed, trust);
}

}  // namespace normprod::denoising
