#pragma once

#include "file/format_error.h"

#include <opencv2/core/mat.hpp>

#include <cstdint>
#include <string>
#include <string_view>

/// The decoders give upright images in OpenCV's channel order, and the encoders take only types
/// that their format holds. All throw FormatError.
namespace normprod::codecs {

cv::Mat decode_png(std::string_view bytes);
cv::Mat decode_jpeg(std::string_view bytes);
cv::Mat decode_tiff(std::string_view bytes);
/// PGM, PPM and PFM.
cv::Mat decode_netpbm(std::string_view bytes);

std::string encode_png(const cv::Mat& image);
std::string encode_jpeg(const cv::Mat& image);
std::string encode_tiff(const cv::Mat& image);
std::string encode_netpbm(const cv::Mat& image);

/// Refuses a size past the limits, and one that needs more bytes than the file has. The pixels
/// take at least `least_bytes_per_pixel` each, at the format's best compression.
void check_claimed_size(std::int64_t width, std::int64_t height, double least_bytes_per_pixel,
                        std::size_t file_bytes);

/// RGB to BGR, or back. Grey images are shared, not copied.
cv::Mat swap_red_and_blue(const cv::Mat& image);

/// The orientation tag in an EXIF block that starts with "Exif\0\0"; 1 if there is none.
int exif_orientation(std::string_view block);

/// Applies an EXIF or TIFF orientation, from 1 to 8.
cv::Mat upright(const cv::Mat& stored, int orientation);

}  // namespace normprod::codecs
