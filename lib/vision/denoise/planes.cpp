#include "denoise/planes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace normprod::denoising {
namespace {

const cv::Matx33f opponent_axes(0.57735027F, 0.57735027F, 0.57735027F,  //
                                0.70710678F, 0, -0.70710678F,           //
                                0.40824829F, -0.81649658F, 0.40824829F);

Planes rotate(const Planes& planes, const cv::Matx33f& axes) {
  if (planes.size() == 1) return planes;
  const cv::Size size = planes[0].size();
  Planes rotated{cv::Mat1f(size), cv::Mat1f(size), cv::Mat1f(size)};
  tbb::parallel_for(0, size.height, [&](int y) {
    const std::array in{planes[0][y], planes[1][y], planes[2][y]};
    for (int axis = 0; axis < 3; ++axis) {
      const cv::Matx13f mix = axes.row(axis);
      float* __restrict out = rotated[axis][y];
      for (int x = 0; x < size.width; ++x)
        out[x] = mix(0) * in[0][x] + mix(1) * in[1][x] + mix(2) * in[2][x];
    }
  });
  return rotated;
}

/// Applies `filter(in, out)`, which looks `reach` pixels far, to bands of rows.
template <class Filter>
cv::Mat1f in_bands(const cv::Mat1f& plane, int reach, Filter filter) {
  constexpr int band = 64;
  cv::Mat1f result(plane.size());
  tbb::parallel_for(0, plane.rows, band, [&](int top) {
    const int bottom = std::min(top + band, plane.rows);
    const int first = std::max(top - reach, 0);
    cv::Mat part;
    filter(plane.rowRange(first, std::min(bottom + reach, plane.rows)), part);
    part.rowRange(top - first, bottom - first).copyTo(result.rowRange(top, bottom));
  });
  return result;
}

}  // namespace

cv::Mat1f filtered(const cv::Mat1f& plane, const cv::Mat& kernel, int anchor) {
  return in_bands(plane, std::max(anchor, kernel.rows - 1 - anchor),
                  [&](const cv::Mat& in, cv::Mat& out) {
                    cv::sepFilter2D(in, out, CV_32F, kernel, kernel, {anchor, anchor}, 0,
                                    cv::BORDER_REFLECT_101 | cv::BORDER_ISOLATED);
                  });
}

cv::Mat1f blurred(const cv::Mat1f& plane, double sigma) {
  const int reach = static_cast<int>(std::ceil(2.5 * sigma));
  return filtered(plane, cv::getGaussianKernel(2 * reach + 1, sigma, CV_32F), reach);
}

cv::Mat1f box_sum(const cv::Mat1f& plane, cv::Size box) {
  return in_bands(plane, box.height / 2, [&](const cv::Mat& in, cv::Mat& out) {
    cv::boxFilter(in, out, CV_32F, box, {-1, -1}, false,
                  cv::BORDER_REFLECT_101 | cv::BORDER_ISOLATED);
  });
}

cv::Mat1f median(const cv::Mat1f& plane, int side) {
  return in_bands(plane, side / 2,
                  [&](const cv::Mat& in, cv::Mat& out) { cv::medianBlur(in, out, side); });
}

cv::Mat1f resized(const cv::Mat1f& plane, cv::Size size) {
  cv::Mat1f result;
  cv::resize(plane, result, size, 0, 0,
             size.area() < plane.size().area() ? cv::INTER_AREA : cv::INTER_LINEAR);
  return result;
}

Planes to_opponent(const Planes& colours) { return rotate(colours, opponent_axes); }
Planes from_opponent(const Planes& opponents) { return rotate(opponents, opponent_axes.t()); }

}  // namespace normprod::denoising
