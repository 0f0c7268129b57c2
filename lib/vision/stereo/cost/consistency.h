#pragma once

#include "stereo/sides.h"

#include <opencv2/core/mat.hpp>

namespace normprod::stereo {

/// Not zero at the nodes of one view that the other view's map bears out, and that lie among more
/// than `largest_island` such nodes. A node stands for `stride` × `stride` pixels.
cv::Mat1b agreement(Side side, const BothViews<cv::Mat1f>& disparities, int stride,
                    int largest_island, const cv::Mat& eligible = {});

}  // namespace normprod::stereo
