#pragma once

#include <opencv2/core/mat.hpp>

namespace normprod::samples {

/// A rectified pair of a still life, with the left view's true disparity.
struct StereoScene {
  cv::Mat3b left;
  cv::Mat3b right;
  cv::Mat1f truth;
  /// In pixels. The principal point is the image's centre.
  double focal_length = 0;
  /// In metres.
  double baseline = 0;
};

/// Traces `samples` × `samples` rays for each pixel, and adds a camera's noise. Disparities run
/// from 3% to 9% of the width.
StereoScene render_scene(cv::Size size, int samples = 2);

}  // namespace normprod::samples
