#pragma once

#include <normprod/core/buffer.h>
#include <normprod/vision/disparity_range.h>

#include <opencv2/core/mat.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <memory>
#include <vector>

namespace normprod::stereo {

/// One image of the pair, whatever its file held, in the form that every stage reads.
struct View {
  /// Stretched to fill the range, so that exposure and bit depth do not matter.
  std::array<cv::Mat1b, 3> colour;
  /// With 16 steps for each of colour's.
  cv::Mat1s grey;

  cv::Size size() const { return grey.size(); }
};

/// A view at full size, half size and so on, down to one pixel. Odd sides round up.
class Pyramid {
 public:
  Pyramid() = default;
  /// `fill` is given the full-size view, and writes its pixels.
  Pyramid(cv::Size size, const std::function<void(View&)>& fill);

  /// The view in which a pixel stands for `stride` × `stride` pixels; a power of two.
  const View& at(int stride) const { return levels_[level_of(stride)]; }

  /// The pyramid whose full size is this one's at `stride`. At a power of two it shares the pixels.
  Pyramid from(int stride) const;
  /// A band, which shares the pixels. Its ends must be multiples of every stride that is read.
  Pyramid rows(cv::Range band) const;
  /// A new pyramid of `size`, each of whose planes `change` fills from this one's.
  Pyramid changed(cv::Size size, const std::function<void(const cv::Mat&, cv::Mat&)>& change) const;

 private:
  int level_of(int stride) const {
    return std::min<int>(std::countr_zero(static_cast<unsigned>(stride)), levels_.size() - 1);
  }

  /// One block for all planes, on huge pages: first touch is much of a short run.
  std::shared_ptr<Buffer<std::int16_t>> memory_;
  std::vector<View> levels_;
};

inline cv::Size strided(cv::Size size, int stride) {
  return {(size.width + stride - 1) / stride, (size.height + stride - 1) / stride};
}

inline DisparityRange strided(DisparityRange range, double stride) {
  return {cvFloor(range.min / stride), cvCeil(range.max / stride)};
}

/// From grey or BGR of any depth, with or without alpha. NaN becomes black.
Pyramid pyramid_of(const cv::Mat& image);

/// Not zero where a channel is NaN or infinite. Empty for an image of integers.
cv::Mat1b non_finite_pixels(const cv::Mat& image);

/// Not zero where the image is transparent or not finite. Empty if it can be neither.
cv::Mat1b blank_pixels(const cv::Mat& image);

}  // namespace normprod::stereo
