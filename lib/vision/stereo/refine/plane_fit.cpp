#include "stereo/refine/plane_fit.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace normprod::stereo {
namespace {

constexpr int most_points = 192;
constexpr int trials = 24;
constexpr int least_points = 12;
/// Shares: of the nodes that are matched, and of the matches that lie on the plane.
constexpr float least_matched = 0.3;
constexpr float least_inliers = 0.3;
/// In squared nodes. A slight pull towards a level plane settles thin segments.
constexpr float level_prior = 0.6F;

/// The matches in an even sample of a segment, about the first node.
class Points {
 public:
  Points(const Estimate& estimate, std::span<const cv::Point> nodes) : origin_(nodes.front()) {
    const std::size_t step = (nodes.size() - 1) / most_points + 1;
    for (std::size_t index = 0; index < nodes.size(); index += step, ++sampled_) {
      const cv::Point node = nodes[index];
      x_[count_] = static_cast<float>(node.x - origin_.x);
      y_[count_] = static_cast<float>(node.y - origin_.y);
      disparity_[count_] = estimate.disparity(node);
      count_ += estimate.status(node) == matched ? 1 : 0;
    }
  }

  std::optional<Plane> fit() const {
    if (count_ < least_points || count_ < least_matched * sampled_) return std::nullopt;
    Plane plane = best_of_trials();
    refit(plane);
    if (refit(plane) < least_inliers * count_) return std::nullopt;
    plane.level -= plane.slope.dot(origin_);
    return plane;
  }

 private:
  cv::Point3f point(unsigned k) const { return {x_[k], y_[k], disparity_[k]}; }
  float residual(Plane plane, int k) const { return plane.at({x_[k], y_[k]}) - disparity_[k]; }

  /// RANSAC, with every fourth trial a level plane.
  Plane best_of_trials() const {
    cv::RNG random(count_);
    Plane best{.level = disparity_[count_ / 2]};
    float least = loss(best);
    const float good_enough = 0.15F * count_ * Plane::tolerance * Plane::tolerance;
    for (int trial = 0; trial < trials && least > good_enough; ++trial) {
      const cv::Point3f a = point(random(count_));
      const cv::Point3f b = point(random(count_));
      const cv::Point3f normal = (b - a).cross(point(random(count_)) - a);
      Plane plane;
      if (trial % 4 != 3 && normal.z != 0)
        plane.slope = cv::Point2f(normal.x, normal.y) / -normal.z;
      plane.level = a.z - plane.slope.dot({a.x, a.y});
      if (const float value = loss(plane); value < least) {
        least = value;
        best = plane;
      }
    }
    return best;
  }

  /// Truncated squares.
  float loss(Plane plane) const {
    const float cap = Plane::tolerance * Plane::tolerance;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < count_; ++k) {
      const float squared = residual(plane, k) * residual(plane, k);
      sum += squared < cap ? squared : cap;
    }
    return sum;
  }

  /// Least squares over the inliers. Returns their number.
  float refit(Plane& plane) const {
    float n = 0, x = 0, y = 0, d = 0, xx = 0, xy = 0, yy = 0, xd = 0, yd = 0;
#pragma omp simd reduction(+ : n, x, y, d, xx, xy, yy, xd, yd)
    for (int k = 0; k < count_; ++k) {
      const float error = residual(plane, k);
      const float inlier = std::abs(error) <= Plane::tolerance ? 1 : 0;
      n += inlier;
      x += inlier * x_[k];
      y += inlier * y_[k];
      d += inlier * error;
      xx += inlier * x_[k] * x_[k];
      xy += inlier * x_[k] * y_[k];
      yy += inlier * y_[k] * y_[k];
      xd += inlier * x_[k] * error;
      yd += inlier * y_[k] * error;
    }
    const float pull = level_prior * n;
    const cv::Vec3d step =
        cv::Matx33d(xx + pull, xy, x, xy, yy + pull, y, x, y, n)
            .solve(cv::Vec3d(xd + pull * plane.slope.x, yd + pull * plane.slope.y, d),
                   cv::DECOMP_LU);
    plane.slope -= cv::Point2f(step[0], step[1]);
    plane.level -= static_cast<float>(step[2]);
    return n;
  }

  cv::Point origin_;
  int sampled_ = 0;
  int count_ = 0;
  std::array<float, most_points> x_;
  std::array<float, most_points> y_;
  std::array<float, most_points> disparity_;
};

}  // namespace

std::optional<Plane> fit_plane(const Estimate& estimate, std::span<const cv::Point> nodes) {
  return Points(estimate, nodes).fit();
}

}  // namespace normprod::stereo
