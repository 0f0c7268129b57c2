#pragma once

#include "denoise/samples.h"

namespace normprod::denoising {

/// A part of an image, as the models see it.
struct Observation {
  Observation(Planes given, ValueRange whole_range);

  cv::Size size() const { return samples[0].size(); }

  /// NaN where they are missing.
  Planes samples;
  /// The same, with the gaps filled smoothly.
  Planes filled;
  bool has_gaps;
  /// Of the whole image. A sample at either end may have been clipped.
  ValueRange range;
};

}  // namespace normprod::denoising
