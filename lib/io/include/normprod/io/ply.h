#pragma once

#include <normprod/io/output_files.h>

#include <opencv2/core/mat.hpp>

namespace normprod {

/// Writes a binary point cloud with a vertex for each finite point. `colours` is BGR, and of the
/// size of `points`.
void write_ply(OutputFiles& files, const Path& path, const cv::Mat3f& points,
               const cv::Mat3b& colours);

}  // namespace normprod
