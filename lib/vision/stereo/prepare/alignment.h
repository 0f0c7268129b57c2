#pragma once

#include "stereo/prepare/coarse_match.h"

#include <array>
#include <span>

namespace normprod::stereo {

/// How far below its place in the left view each point of the right view lies: a quadratic in x
/// and y, which covers a shift, a slight turn or zoom, and what rectification leaves over.
class VerticalOffset {
 public:
  explicit VerticalOffset(cv::Size size, double everywhere = 0)
      : size_(size), coefficients_(everywhere) {}
  VerticalOffset(cv::Size size, const std::array<double, 6>& coefficients)
      : size_(size), coefficients_(coefficients.data()) {}

  std::array<double, 6> coefficients() const { return std::to_array(coefficients_.val); }

  /// Follows each landmark from the size at `scale` up to full size, and fits the offset to them.
  static VerticalOffset measure(const Pyramid& left, const Pyramid& right, int scale,
                                std::span<const Match> landmarks);

  float at(cv::Point2f place) const { return static_cast<float>(terms(place).dot(coefficients_)); }
  /// The offset furthest from 0.
  float extreme() const;
  /// How many landmarks agree with it.
  int support() const { return support_; }

  VerticalOffset& operator+=(const VerticalOffset& rest);

  /// Moves the right view's rows into line.
  void correct(const View& right, View& moved) const;

 private:
  cv::Vec6d terms(cv::Point2f place) const;

  cv::Size size_;
  cv::Vec6d coefficients_;
  int support_ = 0;
};

}  // namespace normprod::stereo
