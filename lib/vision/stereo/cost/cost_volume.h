#pragma once

#include "stereo/estimate.h"
#include "stereo/prepare/view.h"

#include <normprod/model/grid_mrf.h>
#include <normprod/vision/disparity_range.h>

namespace normprod::stereo {

/// One view to be matched with the other. Label l of its model is the shift to the other view's
/// column, side × disparity, so that either view reads the other in memory order.
struct Matching {
  Side side = left_side;
  const Pyramid& own;
  const Pyramid& other;
  DisparityRange range;
  /// A node's cost is the mean over its `stride` × `stride` pixels, taken at full size.
  int stride = 1;
  /// An earlier pass's results, at this stride or a coarser one. Both or neither are empty.
  const Estimate& own_guide;
  const Estimate& other_guide;
  /// A label stands for the best of this many shifts: a power of two, and 1 where there is a guide.
  int label_step = 1;
  /// Subtract each node's least cost. Only a model whose energy is reported needs it.
  bool zero_least_cost = false;

  int least_shift() const { return side == left_side ? -range.max : range.min; }
};

/// The costs of the model whose first row is node row `first_row`, given its size and its offsets.
/// Without offsets, its labels start at the least shift.
///
/// A cost is the census distance (Zabih and Woodfill 1994), in bits, plus differences of gradient.
/// A guide adds a pull towards its surface, and the visibility terms of Sun et al. (2005).
Buffer<std::uint8_t> matching_costs(const Matching& matching, int first_row, const GridMrf& model);

}  // namespace normprod::stereo
