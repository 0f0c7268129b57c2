#pragma once

#include "stereo/estimate.h"

#include <optional>
#include <span>

namespace normprod::stereo {

/// Disparity as a linear function of a node's place.
struct Plane {
  /// A match further than this from a plane, in pixels, does not lie on it.
  static constexpr float tolerance = 1.3F;

  cv::Point2f slope;
  float level = 0;

  float at(cv::Point2f node) const { return slope.dot(node) + level; }
};

/// A robust fit to the matches among `nodes`. Nothing if they are too few, or lie on no plane.
std::optional<Plane> fit_plane(const Estimate& estimate, std::span<const cv::Point> nodes);

}  // namespace normprod::stereo
