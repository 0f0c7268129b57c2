#pragma once

#include "settings.h"

#include <normprod/io/text_file.h>
#include <normprod/vision/stereo_geometry.h>

#include <opencv2/core/mat.hpp>
#include <optional>

namespace normprod::app {

/// The files that `stereo` reads. Those that were not given are empty.
struct StereoInputs {
  cv::Mat left;
  cv::Mat right;
  /// Zero where the left view is to be left out.
  cv::Mat1b mask;
  /// Of the rectified left view.
  cv::Mat1f truth;
  std::optional<StereoGeometry> geometry;
  std::string calibration_kind;
  bool knows_unit = false;

  /// Rectifies the images and the mask, if the calibration says that they are raw.
  void rectify();

  /// A line for the summary.
  std::string describe_calibration() const;
};

Options stereo_input_options();

/// Throws FileError or UsageError.
StereoInputs read_stereo_inputs(const Settings& settings);

}  // namespace normprod::app
