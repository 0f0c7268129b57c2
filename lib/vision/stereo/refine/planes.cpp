#include "stereo/refine/planes.h"

#include "stereo/refine/plane_fit.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace normprod::stereo {
namespace {

using Segment = Segments::Segment;

// A lender's score is its difference in colour plus its distance in pixels, with these terms.
/// Off for each doubling of its size.
constexpr float bonus_per_doubling = 6;
/// For each pixel of disparity that its plane rises or falls on the way.
constexpr float per_pixel_extrapolated = 2;
/// For a plane that conflicts at every node.
constexpr float full_conflict = 150;
constexpr float worst_score = 100;

struct Lender {
  Plane plane;
  cv::Vec3f colour;
  cv::Point2f centre;
  cv::Rect2f box;
  float bonus = 0;
};

/// The share of a segment's nodes at which a plane misses their match, or would hide what the
/// other view sees.
float conflict(Side side, const Estimate& own, const Estimate& other, const Segment& segment,
               const Plane& plane) {
  const std::size_t step = segment.pixels.size() / 24 + 1;
  int sampled = 0;
  int conflicts = 0;
  for (std::size_t index = 0; index < segment.pixels.size(); index += step, ++sampled) {
    const cv::Point node = segment.pixels[index];
    const float disparity = plane.at(node);
    if (own.status(node) == matched) {
      conflicts += std::abs(disparity - own.disparity(node)) > Plane::tolerance;
      continue;
    }
    const cv::Point seen(node.x + side * cvRound(disparity / own.stride), node.y);
    conflicts += seen.x >= 0 && seen.x < other.status.cols && other.status(seen) == matched &&
                 disparity > other.disparity(seen) + Plane::tolerance;
  }
  return static_cast<float>(conflicts) / sampled;
}

std::optional<Plane> borrowed_plane(Side side, const Estimate& own, const Estimate& other,
                                    const Segment& segment, std::span<const Lender> lenders) {
  std::optional<Plane> best;
  float least = worst_score;
  for (const Lender& lender : lenders) {
    const cv::Point2f nearest(std::clamp(segment.centre.x, lender.box.x, lender.box.br().x),
                              std::clamp(segment.centre.y, lender.box.y, lender.box.br().y));
    const cv::Point2f apart = nearest - segment.centre;
    const cv::Vec3f unlike = lender.colour - segment.colour;
    float score = std::abs(unlike[0]) + std::abs(unlike[1]) + std::abs(unlike[2]) +
                  own.stride * std::sqrt(apart.dot(apart)) - lender.bonus;
    score +=
        per_pixel_extrapolated * std::abs(lender.plane.slope.dot(lender.centre - segment.centre));
    if (score >= least) continue;
    score += full_conflict * conflict(side, own, other, segment, lender.plane);
    if (score >= least) continue;
    least = score;
    best = lender.plane;
  }
  return best;
}

}  // namespace

cv::Mat1f plane_map(Side side, const Estimate& own, const Estimate& other,
                    const Segments& segments) {
  const std::vector<Segment>& all = segments.all();
  std::vector<std::optional<Plane>> planes(all.size());
  tbb::parallel_for(std::size_t{0}, all.size(),
                    [&](std::size_t index) { planes[index] = fit_plane(own, all[index].pixels); });

  std::vector<Lender> lenders;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Segment& segment = all[index];
    if (const std::optional<Plane>& plane = planes[index]) {
      lenders.push_back({*plane, segment.colour, segment.centre, segment.box,
                         bonus_per_doubling * std::log2(segment.pixels.size() / 32.0F)});
    }
  }

  cv::Mat1f map(own.disparity.size());
  tbb::parallel_for(std::size_t{0}, all.size(), [&](std::size_t index) {
    const std::optional<Plane> found =
        planes[index] ? planes[index] : borrowed_plane(side, own, other, all[index], lenders);
    const Plane plane = found.value_or(Plane{.level = std::numeric_limits<float>::quiet_NaN()});
    for (const cv::Point node : all[index].pixels) map(node) = plane.at(node);
  });
  return map;
}

}  // namespace normprod::stereo
