#pragma once

#include "stereo/prepare/view.h"
#include "stereo/sides.h"

#include <normprod/vision/disparity_range.h>

namespace normprod::stereo {

/// One view to be matched with the other. Label l of its model is the shift to the other view's
/// column, side × disparity, so that either view reads the other in memory order.
struct Matching {
  Side side = left_side;
  Pyramid own;
  Pyramid other;
  DisparityRange range;
  /// 1 or 2. A node's cost is the mean over its `stride` × `stride` pixels.
  int stride = 1;
  /// Subtract each node's least cost. Only a model whose energy is reported needs it.
  bool zero_least_cost = false;

  int least_shift() const { return side == left_side ? -range.max : range.min; }
  cv::Size nodes() const { return own.at(stride).size(); }
};

/// [node][label], for these rows of nodes: the census distance plus differences of gradient.
Buffer<std::uint8_t> matching_costs(const Matching& matching, cv::Range rows);

}  // namespace normprod::stereo
