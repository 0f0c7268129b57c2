#include "stereo/planes.h"

#include "stereo/rows.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <span>

namespace normprod::stereo {
namespace {

static constexpr int most_points = 192;
constexpr int trials = 40;
constexpr float inlier_distance = 1.3;
constexpr int least_points = 8;
constexpr float least_inliers = 0.4;
constexpr float least_inliers_coarse = 0.85;
constexpr float least_cover = 0.15;
constexpr float level_prior = 0.3;

/// Disparity = slope · (x, y, 1).
using Plane = cv::Vec3f;

/// An even sample of a segment's matches, relative to the first of them.
class Points {
 public:
  Points(const cv::Mat1f& disparity, std::span<const cv::Point> nodes)
      : count_(std::min<int>(nodes.size(), most_points)), origin_(nodes.front()) {
    for (int k = 0; k < count_; ++k) {
      const cv::Point node = nodes[k * nodes.size() / count_];
      x_[k] = static_cast<float>(node.x - origin_.x);
      y_[k] = static_cast<float>(node.y - origin_.y);
      d_[k] = disparity(node);
    }
  }

  /// RANSAC with a truncated quadratic loss, then least squares. Gives the share of inliers too.
  std::pair<Plane, float> fit() const {
    cv::RNG random(count_);
    Plane best(0, 0, d_[count_ / 2]);
    float least = loss(best);
    const float good_enough = 0.15F * count_ * inlier_distance * inlier_distance;
    for (int trial = 0; trial < trials && least > good_enough; ++trial) {
      const cv::Vec3f a = point(random(count_));
      const cv::Vec3f normal = (point(random(count_)) - a).cross(point(random(count_)) - a);
      const bool level = trial % 4 == 0 || normal[2] == 0;
      Plane plane = level ? Plane() : Plane(-normal[0] / normal[2], -normal[1] / normal[2], 0);
      plane[2] = a[2] - plane[0] * a[0] - plane[1] * a[1];
      if (const float value = loss(plane); value < least) {
        least = value;
        best = plane;
      }
    }
    refit(best);
    const float share = static_cast<float>(refit(best)) / count_;
    best[2] -= best[0] * origin_.x + best[1] * origin_.y;
    return {best, share};
  }

 private:
  cv::Vec3f point(unsigned k) const { return {x_[k], y_[k], d_[k]}; }
  float residual(const Plane& plane, int k) const {
    return plane[0] * x_[k] + plane[1] * y_[k] + plane[2] - d_[k];
  }

  float loss(const Plane& plane) const {
    // Integers, so that the sum vectorises.
    static constexpr float steps = 1024;
    const float cap = inlier_distance * inlier_distance;
    int sum = 0;
    for (int k = 0; k < count_; ++k) {
      const float squared = residual(plane, k) * residual(plane, k);
      sum += static_cast<int>(steps * (squared < cap ? squared : cap));
    }
    return static_cast<float>(sum) / steps;
  }

  /// Returns the number of inliers. A slight pull towards a level plane settles thin segments.
  int refit(Plane& plane) const {
    cv::Matx33d normal;
    cv::Vec3d target;
    for (int k = 0; k < count_; ++k) {
      if (std::abs(residual(plane, k)) > inlier_distance) continue;
      const cv::Vec3d place(x_[k], y_[k], 1);
      normal += place * place.t();
      target += place * static_cast<double>(d_[k]);
    }
    const double inliers = normal(2, 2);
    normal(0, 0) += level_prior * inliers;
    normal(1, 1) += level_prior * inliers;
    if (inliers > 0) plane = normal.solve(target, cv::DECOMP_LU);
    return static_cast<int>(inliers);
  }

  int count_;
  cv::Point origin_;
  std::array<float, most_points> x_;
  std::array<float, most_points> y_;
  std::array<float, most_points> d_;
};

std::vector<std::optional<Plane>> planes_of(const Estimate& estimate, const Segments& segments,
                                            float least_share) {
  std::vector<int> sizes(segments.count);
  std::vector<int> starts(segments.count + 1);
  const int* index = segments.index[0];
  const std::uint8_t* status = estimate.status[0];
  for (std::size_t at = 0; at < segments.index.total(); ++at) {
    ++sizes[index[at]];
    starts[index[at] + 1] += status[at] == matched;
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<cv::Point> matches(starts.back());
  std::vector<int> ends = starts;
  for (int y = 0, at = 0; y < segments.index.rows; ++y) {
    for (int x = 0; x < segments.index.cols; ++x, ++at) {
      if (status[at] == matched) matches[ends[index[at]]++] = {x, y};
    }
  }

  std::vector<std::optional<Plane>> planes(segments.count);
  tbb::parallel_for(0, segments.count, [&](int segment) {
    const int count = ends[segment] - starts[segment];
    if (count < least_points || count < least_cover * sizes[segment]) return;
    const auto [plane, share] =
        Points(estimate.disparity, std::span(matches).subspan(starts[segment], count)).fit();
    if (share >= least_share) planes[segment] = plane;
  });
  return planes;
}

}  // namespace

cv::Mat1f fit_planes(const Estimate& estimate, const std::vector<Segments>& levels) {
  cv::Mat1f result(estimate.disparity.size(), std::numeric_limits<float>::quiet_NaN());
  for (const Segments& segments : levels) {
    const auto planes = planes_of(
        estimate, segments, &segments == &levels.front() ? least_inliers : least_inliers_coarse);
    for_rows(result.rows, [&](int y) {
      for (int x = 0; x < result.cols; ++x) {
        if (const auto& plane = planes[segments.index(y, x)]) {
          result(y, x) = (*plane)[0] * x + (*plane)[1] * y + (*plane)[2];
        }
      }
    });
  }
  return result;
}

}  // namespace normprod::stereo
