#pragma once

#include <opencv2/core/mat.hpp>

namespace normprod::denoising {

/// 1 for each sample that is there, and 0 for NaN.
cv::Mat1f presence(const cv::Mat1f& plane);

/// Fills the samples of trust 0, which may be NaN, with a smooth surface through the others. Holes
/// of any size take time in proportion to the plane. Zero if nothing is trusted.
cv::Mat1f fill_smoothly(const cv::Mat1f& plane, const cv::Mat1f& trust);

}  // namespace normprod::denoising
