#pragma once

#include <opencv2/core/mat.hpp>

namespace normprod {

struct ImageQuality {
  /// In dB; infinite for equal images.
  double psnr = 0;
  /// Wang, Bovik, Sheikh and Simoncelli (2004), with their 11 × 11 Gaussian window.
  double ssim = 0;
};

/// Over the colour channels, where both images are finite. The peak is the depth's largest value,
/// or for floats the larger of 1 and the truth's range. The images must agree in size and type,
/// alpha aside.
ImageQuality image_quality(const cv::Mat& image, const cv::Mat& truth);

}  // namespace normprod
