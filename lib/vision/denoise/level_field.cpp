#include "denoise/level_field.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

namespace normprod::denoising {
namespace {

constexpr float g_labels = 12;
constexpr float g_step = 0.18F;
constexpr float g_precision = 5.5F;
constexpr float g_weight = 0.1F;
constexpr float g_trunc = 36;
constexpr float g_penalty = 2;
constexpr float g_iterations = 6;
constexpr float a_base = -2.36F;
constexpr float a_support = -0.77F;
constexpr float a_residual = 2.0F;
constexpr float a_coherence = 0.36F;
constexpr float a_most = 0.7F;
constexpr float a_camera = 0.3F;
constexpr float w_base = -3.2F;
constexpr float w_soft = 0.02F;
constexpr float w_contrast = -1.2F;
constexpr float w_support = -0.53F;
constexpr float w_coherence = 0.64F;
constexpr float w_most = 20;
constexpr float chroma_contrast = 1;
constexpr float chroma_precision = 1;

constexpr float m_labels = 12;
constexpr float m_step = 0.3F;
constexpr float m_precision = 1.5F;
constexpr float m_weight = 0.07F;
constexpr float m_trunc = 36;
constexpr float m_iterations = 6;
constexpr float m_contrast = -0.4F;
constexpr float m_along = -0.25F;
constexpr float m_support = -0.8F;
constexpr float m_base = -0.8F;
constexpr float pinned = 100;

constexpr float p_labels = 32;
constexpr float p_step = 0.125F;
constexpr float p_weight = 0.085F;
constexpr float p_trunc = 1000;
constexpr float p_penalty = 1;
constexpr float q_labels = 32;
constexpr float q_step = 0.25F;
constexpr float q_weight = 0.02F;
constexpr float q_trunc = 1e9;
constexpr float q_penalty = 2;

cv::Mat1f logarithm(const cv::Mat1f& plane, float floor) {
  return plane_of(plane.size(), [&](int y, int x) { return std::log(plane(y, x) + floor); });
}

/// The difference from each pixel to the next along `way`, and zero where there is none.
cv::Mat1f differences(const cv::Mat1f& plane, cv::Point way) {
  return plane_of(plane.size(), [&](int y, int x) {
    return plane(std::min(y + way.y, plane.rows - 1), std::min(x + way.x, plane.cols - 1)) -
           plane(y, x);
  });
}

const std::array<cv::Point, 2> ways{{{1, 0}, {0, 1}}};

/// The squared difference along `way`, summed over the planes.
cv::Mat1f contrast(const Planes& planes, cv::Point way) {
  cv::Mat1f sum = cv::Mat1f::zeros(planes[0].size());
  for (std::size_t c = 0; c < planes.size(); ++c) {
    const cv::Mat1f difference = differences(planes[c], way);
    sum += difference.mul(difference, c == 0 ? 1 : chroma_contrast);
  }
  return sum;
}

/// The logarithm of the share of the gradient's energy that survives blurring: near 0 at edges and
/// on slopes, and far below on stripes, which smoothing would flatten.
cv::Mat1f coherence(const cv::Mat1f& plane) {
  const cv::Mat1f right = differences(plane, ways[0]);
  const cv::Mat1f down = differences(plane, ways[1]);
  const cv::Mat1f mean_right = blurred(right, 1.5);
  const cv::Mat1f mean_down = blurred(down, 1.5);
  const cv::Mat1f energy = blurred(right.mul(right) + down.mul(down), 1.5);
  return blurred(
      plane_of(plane.size(),
               [&](int y, int x) {
                 return std::log((square(mean_right(y, x)) + square(mean_down(y, x)) + 0.003F) /
                                 (energy(y, x) + 0.003F));
               }),
      2);
}

float edge_mean(const cv::Mat1f& plane, int y, int x, cv::Point way) {
  return (plane(y, x) +
          plane(std::min(y + way.y, plane.rows - 1), std::min(x + way.x, plane.cols - 1))) /
         2;
}

LevelField guided_field(const FirstEstimate& first, const NoiseModel& noise) {
  const cv::Size size = first.support.size();
  const std::size_t planes = first.estimate.size();
  const Planes observed = to_opponent(first.observed);
  LevelField field{.centre = to_opponent(first.estimate), .opponent = true};
  const cv::Mat1f support = logarithm(first.support, 1e-3F) + 3;
  const cv::Mat1f coherent = coherence(field.centre[0]);
  field.target = planes_of(planes, [&](std::size_t c) {
    const cv::Mat1f residual = observed[c] - field.centre[c];
    const cv::Mat1f energy = blurred(residual.mul(residual), 2);
    const float most = noise.found.correlated ? a_camera : 1;
    return plane_of(size, [&](int y, int x) {
      const float share =
          std::exp(a_base + a_support * support(y, x) + a_coherence * coherent(y, x) +
                   a_residual * std::log(energy(y, x) + 0.01F));
      return field.centre[c](y, x) + most * std::min(share, a_most) * residual(y, x);
    });
  });
  field.precision = planes_of(planes, [&](std::size_t c) {
    return cv::Mat1f(size, g_precision * (c ? chroma_precision : 1));
  });
  const cv::Mat1f local = w_base + w_support * support + w_coherence * coherent;
  field.edge_weights = planes_of(2, [&](std::size_t k) {
    const cv::Mat1f squared = contrast(field.centre, ways[k]);
    return plane_of(size, [&](int y, int x) {
      return std::min(w_most, std::exp(edge_mean(local, y, x, ways[k]) +
                                       w_contrast * std::log(squared(y, x) + w_soft)));
    });
  });
  return field;
}

LevelField mending_field(const FirstEstimate& first) {
  const cv::Size size = first.support.size();
  const std::size_t planes = first.estimate.size();
  LevelField field{.base = first.estimate};
  field.exact = planes_of(planes, [&](std::size_t c) {
    return plane_of(size, [&](int y, int x) { return first.trust[c](y, x) > 0.5F ? 1.0F : 0.0F; });
  });
  field.target = field.centre = first.observed;
  field.precision = planes_of(
      planes, [&](std::size_t c) -> cv::Mat1f { return m_precision + pinned * field.exact[c]; });
  const cv::Mat1f support = logarithm(first.support, 1e-3F) + 3;
  const Planes energy = planes_of(2, [&](std::size_t k) {
    return logarithm(blurred(contrast(first.observed, ways[k]), 1) / (25.0 * planes), 0.003F);
  });
  field.edge_weights = planes_of(2, [&](std::size_t k) {
    return plane_of(size, [&](int y, int x) {
      return std::min(
          w_most, std::exp(m_base + m_support * edge_mean(support, y, x, ways[k]) +
                           m_contrast * energy[k](y, x) +
                           m_along * (energy[k](y, x) - edge_mean(energy[1 - k], y, x, ways[k]))));
    });
  });
  return field;
}

LevelField plain_field(const FirstEstimate& first, const NoiseModel& noise) {
  const std::size_t planes = first.estimate.size();
  const cv::Size size = first.estimate[0].size();
  if (noise.noiseless) {
    LevelField field{.target = first.observed, .centre = first.observed};
    field.exact = planes_of(planes, [&](std::size_t c) {
      return plane_of(size,
                      [&](int y, int x) { return first.trust[c](y, x) > 0.5F ? 1.0F : 0.0F; });
    });
    field.precision = planes_of(
        planes, [&](std::size_t c) -> cv::Mat1f { return 1e-3 + pinned * field.exact[c]; });
    return field;
  }
  LevelField field{.target = to_opponent(first.observed), .opponent = true};
  field.centre = to_opponent(planes_of(planes, [&](std::size_t c) -> cv::Mat1f {
    return (first.observed[c] + first.estimate[c]) / 2;
  }));
  cv::Mat1f trust = cv::Mat1f(size, 1e-3F);
  for (const cv::Mat1f& plane : first.trust) trust += plane / planes;
  field.precision.assign(planes, trust);
  return field;
}

}  // namespace

LevelModel level_model(const NoiseModel& noise, PatchEffort effort) {
  const auto penalty = [](float p) { return static_cast<Penalty>(static_cast<int>(p)); };
  if (effort == PatchEffort::none) {
    const SolveOptions options{.relative_gap = 0.005, .max_iterations = 300};
    if (noise.noiseless)
      return {int(q_labels), q_step, {penalty(q_penalty), q_weight, q_trunc}, options};
    return {int(p_labels), p_step, {penalty(p_penalty), p_weight, p_trunc}, options};
  }
  if (noise.noiseless) {
    return {int(m_labels),
            m_step,
            {Penalty::quadratic, m_weight, m_trunc},
            {.epsilon = 1, .residual = 1e-2, .max_iterations = int(m_iterations)}};
  }
  return {int(g_labels),
          g_step,
          {penalty(g_penalty), g_weight, g_trunc},
          {.epsilon = 1, .residual = 1e-2, .max_iterations = int(g_iterations)}};
}

LevelField level_field(const FirstEstimate& first, const NoiseModel& noise, PatchEffort effort) {
  if (effort == PatchEffort::none) return plain_field(first, noise);
  return noise.noiseless ? mending_field(first) : guided_field(first, noise);
}

}  // namespace normprod::denoising
