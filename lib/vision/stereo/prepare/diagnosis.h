// Each adds to the findings what is wrong with a pair, and what to do about it.
#pragma once

#include "stereo/prepare/coarse_match.h"
#include "stereo/prepare/pair.h"
#include "stereo/sides.h"

namespace normprod::stereo {

/// Of a pair that is vertical, blank or not rectified. `original` is the right view before it was
/// moved into line.
void warn_of_alignment(Pair& pair, const Pyramid& original, const CoarseMatch& coarse,
                       MemoryBudget budget);

void warn_of_non_finite(const cv::Mat& image, Side side, StereoFindings& findings);

/// Of a pair that is swapped, and of a range that is too small.
void warn_of_range(const CoarseMatch& coarse, DisparityRange found, StereoFindings& findings);

}  // namespace normprod::stereo
