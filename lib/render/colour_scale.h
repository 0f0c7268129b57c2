#pragma once

#include <normprod/render/picture.h>

#include <opencv2/core.hpp>
#include <span>
#include <vector>

namespace normprod {

struct ValueRange {
  double low = 0;
  double high = 0;
};

/// Of the finite values in all channels of all the images; 0 to 0 if there are none.
ValueRange finite_range(std::span<const cv::Mat> images);

/// BGR colours.
using Palette = std::vector<cv::Vec3b>;

/// Both are perceptually uniform, and readable with any colour vision.
const Palette& viridis();
const Palette& inferno();

/// A neutral grey, which no palette holds.
inline const cv::Vec3b no_value_colour{128, 128, 128};

/// How values become colours. Pictures that share a scale can be compared by eye.
struct ColourScale {
  Look look = Look::photo;
  /// The values at the two ends of the palette; for a photo, black and white.
  ValueRange range;
  /// For classes, one colour for each label from `range.low` on.
  Palette palette;
};

/// One scale for all the images.
ColourScale fit_scale(Look look, std::span<const cv::Mat> images);

/// 8-bit BGR.
cv::Mat colourise(const cv::Mat& values, const ColourScale& scale);

/// The grey or BGR channels, without alpha.
cv::Mat without_alpha(const cv::Mat& image);

}  // namespace normprod
