#pragma once

#include "stereo/estimate.h"
#include "stereo/segments.h"

namespace normprod::stereo {

/// For each node, the disparity of a plane through the matched nodes of its segment, or NaN. The
/// coarsest segment that a plane fits well is taken.
cv::Mat1f fit_planes(const Estimate& estimate, const std::vector<Segments>& levels);

}  // namespace normprod::stereo
