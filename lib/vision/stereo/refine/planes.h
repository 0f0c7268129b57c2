#pragma once

#include "stereo/estimate.h"
#include "stereo/refine/segments.h"

namespace normprod::stereo {

/// For each node, the disparity of its segment's plane, or NaN. A segment with too few matches for
/// a plane of its own, as behind an occluder or past the other view's border, takes that of a
/// segment nearby of like colour, if the other view allows it.
cv::Mat1f plane_map(Side side, const Estimate& own, const Estimate& other,
                    const Segments& segments);

}  // namespace normprod::stereo
