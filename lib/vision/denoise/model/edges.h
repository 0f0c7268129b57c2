#pragma once

#include <algorithm>

#include "denoise/planes.h"

// Each pixel has two edges: `way` 0 goes right, and `way` 1 goes down.

namespace normprod::denoising {

/// The value at the edge's other end; at the border, the pixel's own.
inline float across(const cv::Mat1f& plane, int y, int x, std::size_t way) {
  return way == 0 ? plane(y, std::min(x + 1, plane.cols - 1))
                  : plane(std::min(y + 1, plane.rows - 1), x);
}

inline float on_edge(const cv::Mat1f& plane, int y, int x, std::size_t way) {
  return (plane(y, x) + across(plane, y, x, way)) / 2;
}

inline float gradient(const cv::Mat1f& plane, int y, int x, std::size_t way) {
  return across(plane, y, x, way) - plane(y, x);
}

/// The squared gradient of the first plane, and `others` times that of the others.
inline float contrast(const Planes& planes, int y, int x, std::size_t way, float others) {
  float sum = square(gradient(planes[0], y, x, way));
  for (std::size_t c = 1; c < planes.size(); ++c)
    sum += others * square(gradient(planes[c], y, x, way));
  return sum;
}

}  // namespace normprod::denoising
