#pragma once

#include "stereo/estimate.h"

#include <normprod/vision/disparity_range.h>

namespace normprod::stereo {

/// Each node's Status, from the other view's map, which may be at a coarser stride.
cv::Mat1b cross_check(Side side, const Estimate& own, const Estimate& other);

/// Marks islands of up to `nodes` matches as mismatched.
void reject_islands(Estimate& estimate, int nodes);

/// Gives each node that is not matched the disparity of its plane, or else of the background
/// beside it.
void fill_unmatched(Side side, DisparityRange range, Estimate& estimate);

}  // namespace normprod::stereo
