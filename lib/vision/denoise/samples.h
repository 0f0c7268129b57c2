#pragma once

#include <normprod/vision/pixels.h>

#include <algorithm>

#include "denoise/planes.h"

// Between the user's image, of any depth and with or without alpha, and planes of floats.

namespace normprod::denoising {

/// The colours of `area`, with NaN for samples that are missing or masked. `mask` may be empty.
Planes read_samples(const cv::Mat& image, const cv::Mat& mask, cv::Rect area);

/// Rounds `planes` into the colours of `area`. One plane fills all three colours, and alpha stays.
/// With `dither`, whole numbers keep the mean, as a tenth of a photon needs.
void write_samples(const Planes& planes, cv::Rect area, bool dither, cv::Mat& image);

/// One channel if the three colours are equal in every pixel, and otherwise the image itself. Their
/// noise is then one and the same, and must not be taken for three.
cv::Mat grey_if_colourless(const cv::Mat& image);

/// The least and the greatest sample.
struct ValueRange {
  float low = 0;
  float high = 0;

  float span() const { return high - low; }
  /// NaN gives the least.
  float clamp(float value) const { return std::min(high, std::max(low, value)); }
};

/// Throws std::invalid_argument if every sample is missing.
ValueRange value_range(const cv::Mat& image, const cv::Mat& mask);

/// The whole of a small image, or a mosaic of blocks from all over a large one.
Planes representative_samples(const cv::Mat& image, const cv::Mat& mask);

}  // namespace normprod::denoising
