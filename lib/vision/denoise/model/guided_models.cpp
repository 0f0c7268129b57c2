#include <algorithm>

#include <cmath>
#include <opencv2/core.hpp>

#include "denoise/model/edges.h"
#include "denoise/model/level_field.h"

// Shares and weights here are products of powers of a few local measures. The powers were fitted
// for the least squared error on photographs with noise of several levels.

namespace normprod::denoising {
namespace {

constexpr float most_edge_weight = 20;
/// The patch filter's support on ordinary detail.
constexpr float usual_support = 0.05F;

/// One over the variance of the estimate's error, in brightness and in colour.
constexpr float brightness_precision = 5.5F;
constexpr float colour_precision = 3.4F;

cv::Mat1f log_support(const FirstEstimate& first) {
  return log_plane(first.support.size(),
                   [&](int y, int x) { return (first.support(y, x) + 1e-3F) / usual_support; });
}

/// The share of the gradient's energy that survives blurring: near 1 at edges and on slopes, and
/// small on stripes, which smoothing would flatten.
cv::Mat1f log_coherence(const cv::Mat1f& plane) {
  constexpr float flat = 0.003F;
  const Planes slope = planes_of(2, [&](std::size_t way) {
    return plane_of(plane.size(), [&](int y, int x) { return gradient(plane, y, x, way); });
  });
  const Planes mean = planes_of(2, [&](std::size_t way) { return blurred(slope[way], 1.5); });
  const cv::Mat1f energy = blurred(
      plane_of(plane.size(),
               [&](int y, int x) { return square(slope[0](y, x)) + square(slope[1](y, x)); }),
      1.5);
  return blurred(log_plane(plane.size(),
                           [&](int y, int x) {
                             return (square(mean[0](y, x)) + square(mean[1](y, x)) + flat) /
                                    (energy(y, x) + flat);
                           }),
                 2);
}

/// The estimate, moved towards the noisy pixels where it had few patches to go on, or where what it
/// took away is more than noise.
cv::Mat1f with_lost_detail(const cv::Mat1f& estimate, const cv::Mat1f& noisy,
                           const cv::Mat1f& support, const cv::Mat1f& coherence, float credit) {
  const cv::Size size = estimate.size();
  const cv::Mat1f removed = blurred(
      plane_of(size, [&](int y, int x) { return square(noisy(y, x) - estimate(y, x)); }), 2);
  const cv::Mat1f doubt = exp_plane(
      size, [&](int y, int x) { return 0.36F * coherence(y, x) - 0.89F * support(y, x); });
  return plane_of(size, [&](int y, int x) {
    const float share = credit * std::min(0.095F * doubt(y, x) * square(removed(y, x)), 0.7F);
    return estimate(y, x) + share * (noisy(y, x) - estimate(y, x));
  });
}

LevelField guided_field(const FirstEstimate& first, const NoiseModel& noise) {
  const cv::Size size = first.support.size();
  const Planes estimate = to_opponent(first.estimate);
  const cv::Mat1f support = log_support(first);
  const cv::Mat1f coherence = log_coherence(estimate[0]);
  const bool colour = estimate.size() > 1;
  // Smoothness cannot take out again what is correlated, nor an impulse that went unnoticed.
  const bool plain_noise = !noise.found.correlated && noise.found.random_impulses == 0;

  LevelField field{.target = estimate, .centre = estimate, .opponent = true};
  field.target[0] = with_lost_detail(estimate[0], to_opponent(first.observed)[0], support,
                                     coherence, plain_noise ? 1 : 0.2F);
  field.precision = {constant_plane(size, brightness_precision)};
  if (colour) field.precision.resize(3, constant_plane(size, colour_precision));

  const float log_scale = std::log(0.052F * (colour ? 1.35F : 1) * (plain_noise ? 1 : 0.75F));
  field.edge_weights = planes_of(2, [&](std::size_t way) {
    const cv::Mat1f log_contrast =
        log_plane(size, [&](int y, int x) { return contrast(estimate, y, x, way, 0.35F) + 0.02F; });
    return exp_plane(size, [&](int y, int x) {
      return std::min(std::log(most_edge_weight), log_scale - 1.2F * log_contrast(y, x) -
                                                      0.65F * on_edge(support, y, x, way) +
                                                      0.64F * on_edge(coherence, y, x, way));
    });
  });
  return field;
}

LevelField inpainting_field(const FirstEstimate& first, const NoiseModel& /*noise*/) {
  const cv::Size size = first.support.size();
  const cv::Mat1f support = log_support(first);
  const Planes log_contrast = planes_of(2, [&](std::size_t way) {
    const cv::Mat1f mean = blurred(
        plane_of(size, [&](int y, int x) { return contrast(first.observed, y, x, way, 1); }), 1);
    return log_plane(
        size, [&](int y, int x) { return mean(y, x) / (25.0F * first.observed.size()) + 0.003F; });
  });
  // Edges that run along the picture's contours are the strong ones.
  Planes edge_weights = planes_of(2, [&](std::size_t way) {
    return exp_plane(size, [&](int y, int x) {
      return std::min(std::log(most_edge_weight),
                      -0.8F - 0.85F * log_contrast[way](y, x) +
                          0.45F * on_edge(log_contrast[1 - way], y, x, way) -
                          0.5F * on_edge(support, y, x, way));
    });
  });
  return {.target = first.observed,
          .precision = exact_where_sound(first, 0.3F),
          .centre = first.observed,
          .base = first.estimate,
          .edge_weights = std::move(edge_weights)};
}

/// The data term is strong, so the posterior mean has settled after a few iterations.
SolveOptions posterior_mean(int iterations) {
  return {.epsilon = 1, .residual = 1e-2, .max_iterations = iterations};
}

}  // namespace

LevelModel guided_model() {
  return {guided_field,    8,   0.25F, {Penalty::quadratic, 0.2, 16}, posterior_mean(3),
          Update::one_way, true};
}

LevelModel inpainting_model() {
  return {inpainting_field, 10,  0.3F, {Penalty::quadratic, 0.07, 25}, posterior_mean(4),
          Update::one_way,  true};
}

}  // namespace normprod::denoising
