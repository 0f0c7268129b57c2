#pragma once

#include <tbb/parallel_for.h>

#include <array>
#include <opencv2/core.hpp>
#include <vector>

namespace normprod::denoising {

/// An image as one plane for grey, or three for colour.
using Planes = std::vector<cv::Mat1f>;

inline constexpr int patch_side = 8;
inline constexpr int patch_area = patch_side * patch_side;

/// The variance of noise in each DCT coefficient of a patch, by vertical, then horizontal
/// frequency.
using Spectrum = std::array<float, patch_area>;

/// A plane with `value(y, x)` at each pixel, computed in parallel. Each row then goes through
/// `finish`.
template <class Value>
cv::Mat1f plane_of(cv::Size size, Value value,
                   void (*finish)(cv::InputArray, cv::OutputArray) = nullptr) {
  cv::Mat1f plane(size);
  tbb::parallel_for(0, size.height, [&](int y) {
    float* __restrict row = plane[y];
    for (int x = 0; x < size.width; ++x) row[x] = value(y, x);
    if (finish != nullptr) finish(plane.row(y), plane.row(y));
  });
  return plane;
}

inline cv::Mat1f constant_plane(cv::Size size, float value) {
  return plane_of(size, [value](int /*y*/, int /*x*/) { return value; });
}

/// The logarithm of `value(y, x)`, and its exponential, by OpenCV's vectorised functions.
template <class Value>
cv::Mat1f log_plane(cv::Size size, Value value) {
  return plane_of(size, value, cv::log);
}
template <class Value>
cv::Mat1f exp_plane(cv::Size size, Value value) {
  return plane_of(size, value, cv::exp);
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
cv::Mat1f box_sum(const cv::Mat1f& plane, int side);
cv::Mat1f median(const cv::Mat1f& plane, int side);

/// The value that `share` of `values` lie below. There must be at least one.
double quantile(std::vector<double> values, double share);

template <class T>
constexpr T square(T value) {
  return value * value;
}

/// Turns three colours into their brightness and two differences, and back. The map is a rotation,
/// so white noise stays white. Grey passes through.
Planes to_opponent(const Planes& colours);
Planes from_opponent(const Planes& opponents);

}  // namespace normprod::denoising
