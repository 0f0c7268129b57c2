#pragma once

#include <tbb/parallel_for.h>

#include <opencv2/core.hpp>
#include <vector>

namespace normprod::denoising {

/// An image as one plane for grey, or three for colour.
using Planes = std::vector<cv::Mat1f>;

/// A plane with `value(y, x)` at each pixel, computed in parallel.
template <class Value>
cv::Mat1f plane_of(cv::Size size, Value value) {
  cv::Mat1f plane(size);
  tbb::parallel_for(0, size.height, [&](int y) {
    float* __restrict row = plane[y];
    for (int x = 0; x < size.width; ++x) row[x] = value(y, x);
  });
  return plane;
}

inline cv::Mat1f constant_plane(cv::Size size, float value) {
  return plane_of(size, [value](int /*y*/, int /*x*/) { return value; });
}

/// One plane for each channel, from `make(channel)`.
template <class Make>
Planes planes_of(std::size_t channels, Make make) {
  Planes planes(channels);
  tbb::parallel_for(std::size_t{0}, channels, [&](std::size_t c) { planes[c] = make(c); });
  return planes;
}

/// OpenCV's filters, on every core. Borders are mirrored, or for the median repeated. `kernel` is a
/// column, applied both ways.
cv::Mat1f filtered(const cv::Mat1f& plane, const cv::Mat& kernel, int anchor);
cv::Mat1f blurred(const cv::Mat1f& plane, double sigma);
cv::Mat1f box_sum(const cv::Mat1f& plane, cv::Size box);
cv::Mat1f median(const cv::Mat1f& plane, int side);

/// By means of areas if it shrinks, and bilinearly if it grows.
cv::Mat1f resized(const cv::Mat1f& plane, cv::Size size);

template <class T>
constexpr T square(T value) {
  return value * value;
}

/// Turns three colours into their brightness and two differences, and back. The map is a rotation,
/// so white noise stays white. Grey passes through.
Planes to_opponent(const Planes& colours);
Planes from_opponent(const Planes& opponents);

}  // namespace normprod::denoising
