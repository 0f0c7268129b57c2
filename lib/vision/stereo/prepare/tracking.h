#pragma once

#include "stereo/prepare/view.h"

namespace normprod::stereo {

struct Track {
  /// The column in the right view, and the row in the left one.
  cv::Point2f place;
  /// How far below that row it lies in the right view.
  float offset = 0;
  /// 0 for a lost track, and small along an edge, where the offset could be a disparity.
  float weight = 0;
};

/// Refines a match that was found at `scale`: `place` in the left view lies about `shift` further
/// in the right one. Lucas and Kanade's method, blind to gain and bias, down the pyramid.
Track follow(const Pyramid& left, const Pyramid& right, int scale, cv::Point2f place,
             cv::Point2f shift);

}  // namespace normprod::stereo
