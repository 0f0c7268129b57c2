#pragma once

#include <opencv2/core/mat.hpp>

namespace normprod {

/// 1 or 3: the channels that are not alpha.
inline int colour_count(const cv::Mat& image) { return image.channels() < 3 ? 1 : 3; }

/// Any image as a mask: zero where it is black or transparent, and 255 elsewhere.
cv::Mat1b mask_of(const cv::Mat& image);

}  // namespace normprod
