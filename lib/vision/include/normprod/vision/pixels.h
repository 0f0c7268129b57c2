#pragma once

#include <opencv2/core/mat.hpp>

namespace normprod {

/// 1 or 3: the channels that are not alpha.
inline int colour_count(const cv::Mat& image) { return image.channels() < 3 ? 1 : 3; }

/// Any image as a mask: zero where it is black or transparent, and 255 elsewhere.
cv::Mat1b mask_of(const cv::Mat& image);

/// Zero where the image is wholly transparent, and 255 elsewhere.
cv::Mat1b visible_pixels(const cv::Mat& image);

/// Instruments and maps mark "no data" with NaN, or with numbers beyond this.
inline constexpr float largest_sample = 1e30F;

/// The pixels with such a colour, among those where `mask`, if there is one, is not zero.
std::size_t count_missing_pixels(const cv::Mat& image, const cv::Mat1b& mask = {});

}  // namespace normprod
