#pragma once

#include <vector>

#include "denoise/samples.h"

namespace normprod::denoising {

/// A function through points of rising x, level beyond the first and the last.
struct Polyline {
  std::vector<double> x;
  std::vector<double> y;

  double operator()(double at) const;
  void scale(double factor) {
    for (double& value : y) value *= factor;
  }
};

/// The ends of the range at which noise was cut off.
struct Clipping {
  bool low = false;
  bool high = false;
};

/// Maps one channel to units in which its noise has deviation 1 at every level, and back.
class Stabiliser {
 public:
  /// `variance` is a positive function of the level.
  Stabiliser(const Polyline& variance, ValueRange range, Clipping clipping);

  /// NaN stays NaN.
  cv::Mat1f forward(const cv::Mat1f& plane) const;
  /// The level whose noisy samples have this mean once stabilised. Unlike the inverse of `forward`,
  /// it is not biased by the map's curvature or by clipping. It lies within the range.
  cv::Mat1f unbiased_inverse(const cv::Mat1f& plane) const;
  double variance(double level) const { return variance_(level); }
  /// The width of the stabilised range.
  float span() const { return forward_.y.back(); }

 private:
  Polyline variance_;
  Polyline forward_;
  Polyline inverse_;
};

}  // namespace normprod::denoising
