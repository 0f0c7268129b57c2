#pragma once

#include <normprod/core/buffer.h>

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

inline int log2_of(int stride) { return std::countr_zero(static_cast<unsigned>(stride)); }

/// A view at full size, half size and so on, down to one pixel. Odd sides round up.
class Pyramid {
 public:
  Pyramid() = default;
  /// `fill` is given the full-size view, and writes its pixels.
  Pyramid(cv::Size size, const std::function<void(View&)>& fill);

  /// The view in which a pixel stands for `stride` × `stride` pixels; a power of two.
  const View& at(int stride) const { return levels_[level_of(stride)]; }

  /// The pyramid whose full size is this one's at `stride`. It shares the pixels.
  Pyramid from(int stride) const;

 private:
  int level_of(int stride) const { return std::min<int>(log2_of(stride), levels_.size() - 1); }

  /// One block for all planes, on huge pages: first touch is much of a short run.
  std::shared_ptr<Buffer<std::int16_t>> memory_;
  std::vector<View> levels_;
};

inline cv::Size strided(cv::Size size, int stride) {
  return {(size.width + stride - 1) / stride, (size.height + stride - 1) / stride};
}

/// A map of nodes on a grid `scale` times as fine, of this size. At scale 1 it is the map itself.
cv::Mat1f enlarged(const cv::Mat1f& map, int scale, cv::Size size);

/// From grey or BGR of any depth, with or without alpha. NaN becomes black.
Pyramid pyramid_of(const cv::Mat& image);

/// Not zero where a channel is NaN or infinite. Empty for an image of integers.
cv::Mat1b non_finite_pixels(const cv::Mat& image);

/// Not zero where the image is transparent or not finite. Empty if it can be neither.
cv::Mat1b blank_pixels(const cv::Mat& image);

}  // namespace normprod::stereo
