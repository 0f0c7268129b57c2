#pragma once

#include <normprod/io/output_files.h>

#include <opencv2/core/mat.hpp>
#include <optional>

namespace normprod {

/// Reads a disparity map, which is infinite where unknown. Integer files hold disparity × `scale`
/// and 0 for unknown. The scale is by default KITTI's 256 for 16 bits; 8-bit files need one, as
/// Middlebury's differs from set to set. Throws FileError.
cv::Mat1f read_disparity(const Path& path, std::optional<double> scale = {});

inline constexpr int max_kitti_disparity = 255;

/// Writes KITTI's 16-bit PNG. Throws FileError if a disparity does not fit it.
void write_kitti_disparity(OutputFiles& files, const Path& path, const cv::Mat1f& disparity);

}  // namespace normprod
