#pragma once

#include <normprod/io/output_files.h>

#include <opencv2/core/mat.hpp>

namespace normprod {

/// The true disparities in an image, infinite where unknown. It holds disparity × `scale`, and if
/// it is of integers, 0 for unknown. Throws InvalidInput.
cv::Mat1f decode_disparity(const cv::Mat& image, double scale);

inline constexpr double kitti_scale = 256;
inline constexpr int max_kitti_disparity = 255;

/// Writes KITTI's 16-bit PNG. Throws FileError if a disparity does not fit it.
void write_kitti_disparity(OutputFiles& files, const Path& path, const cv::Mat1f& disparity);

}  // namespace normprod
