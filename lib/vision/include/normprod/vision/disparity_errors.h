#pragma once

#include <opencv2/core/mat.hpp>

namespace normprod {

/// Over all pixels whose truth is finite, occluded ones too. NaN where there are none.
struct DisparityErrors {
  /// Percent that are more than 1 or 2 pixels off, or missing.
  double bad_1 = 0;
  double bad_2 = 0;
  /// In pixels, of those that are not missing.
  double mean = 0;
};

DisparityErrors disparity_errors(const cv::Mat1f& disparity, const cv::Mat1f& truth);

}  // namespace normprod
