#include <algorithm>
#include <cmath>

#include "denoise/model/edges.h"
#include "denoise/model/level_field.h"

namespace normprod::denoising {
namespace {

/// Holds a pixel that has no data and no smoothness at its first estimate.
constexpr float faint = 1e-3F;
/// A pixel's window of labels is centred this share of the way from the median to a trusted value.
/// A hot result sinks to that centre, and should melt into the noise, not stay a median filter's.
constexpr float towards_pixel = 0.75F;

/// Edges weaken across what is still a step in the blurred image. `soft` is the squared step at
/// which that begins.
Planes contrast_weights(const Planes& planes, double blur, float soft) {
  const Planes smooth =
      planes_of(planes.size(), [&](std::size_t c) { return blurred(planes[c], blur); });
  return planes_of(2, [&](std::size_t way) {
    return plane_of(planes[0].size(), [&](int y, int x) {
      return 1 / std::sqrt(1 + contrast(smooth, y, x, way, 1) / (soft * planes.size()));
    });
  });
}

LevelField noisy_field(const FirstEstimate& first, const NoiseModel& /*noise*/) {
  const std::size_t planes = first.observed.size();
  const cv::Size size = first.observed[0].size();
  const cv::Mat1f trust = plane_of(size, [&](int y, int x) {
    float sum = 0;
    for (const cv::Mat1f& plane : first.trust) sum += plane(y, x);
    return std::max(sum / planes, faint);
  });
  // The answer lies near the median, unless that is further from the pixel than noise explains.
  const Planes centre = planes_of(planes, [&](std::size_t c) {
    return plane_of(size, [&](int y, int x) {
      const float value = first.observed[c](y, x);
      const float median = std::clamp(first.estimate[c](y, x), value - 1.9F, value + 1.9F);
      return std::lerp(median, value, towards_pixel * trust(y, x));
    });
  });
  return {.target = to_opponent(first.observed),
          .precision = Planes(planes, trust),
          .centre = to_opponent(centre),
          .edge_weights = contrast_weights(first.observed, 1.1, 0.15F),
          .opponent = true};
}

LevelField gappy_field(const FirstEstimate& first, const NoiseModel& /*noise*/) {
  return {.target = first.observed,
          .precision = exact_where_sound(first, faint),
          .centre = first.observed,
          .edge_weights = contrast_weights(first.observed, 0.7, 1)};
}

}  // namespace

LevelModel plain_model(const NoiseModel& noise) {
  const SolveOptions options{.relative_gap = 0.005, .residual = 1e-2, .max_iterations = 100};
  if (noise.noiseless) return {gappy_field, 24, 0.25F, {Penalty::linear, 0.1}, options};
  return {noisy_field, 32, 0.125F, {Penalty::linear, 0.103}, options};
}

}  // namespace normprod::denoising
