#pragma once

#include <opencv2/core/mat.hpp>

namespace normprod::stereo {

/// A map of nodes that lie `stride` pixels apart, at full size. It is interpolated between
/// neighbours that differ by less than `jump`. At stride 1 it is the map itself.
cv::Mat1f enlarged(const cv::Mat1f& map, int stride, cv::Size size, float jump);

}  // namespace normprod::stereo
