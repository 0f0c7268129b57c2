#pragma once

#include "stereo/prepare/view.h"

#include <normprod/vision/disparity_range.h>

namespace normprod::stereo {

/// A square of 2 × `radius` + 1 taps on a side, `spacing` pixels apart.
struct MedianWindow {
  static constexpr int max_radius = 5;
  int radius = 0;
  int spacing = 1;
};

/// Replaces each disparity by the mean of those near the median of its window, with taps weighted
/// by their likeness in colour. That moves depth edges onto colour edges, and steadies the
/// fractions. `disparity` may be coarser than `view` by `scale`, a power of two.
cv::Mat1f weighted_median(const cv::Mat1f& disparity, int scale, const View& view,
                          DisparityRange range, MedianWindow window);

}  // namespace normprod::stereo
