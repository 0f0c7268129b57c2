#pragma once

#include <normprod/core/buffer.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstdint>
#include <opencv2/core.hpp>

namespace normprod::network {

/// A picture's size, or that of a stack of slices.
struct Extent {
  cv::Size size;
  int depth = 1;
};

/// Channels in 16-bit fixed point, pixel by pixel. Each slice has a border of zeros one pixel wide.
class FeatureMap {
 public:
  static constexpr float input_unit = 1.0F / 4096;
  /// A convolution may read this many pixels past the last.
  static constexpr int slack = 32;

  FeatureMap() = default;
  /// The pixels are left unset. `memory` may be what another map no longer needs.
  FeatureMap(Extent extent, int channels, float unit = input_unit, Buffer<std::int16_t> memory = {})
      : extent_(extent), channels_(channels), unit_(unit), numbers_(std::move(memory)) {
    numbers_.clear();
    numbers_.resize(count_for(extent, channels));
    // In parallel, as this is the first touch of every page.
    tbb::parallel_for(0, depth(), [&](int z) {
      std::fill(at(-1, -1, z), at(0, 0, z), 0);
      for (int y = 0; y < size().height; ++y) std::fill(at(y, size().width, z), at(y + 1, 0, z), 0);
      std::fill(at(size().height, 0, z), at(size().height + 1, -1, z), 0);
    });
    std::fill_n(at(-1, -1, depth()), slack * channels, 0);
  }
  FeatureMap(cv::Size size, int channels) : FeatureMap(Extent{size}, channels) {}

  /// As a network's input, which saturates at ±8.
  static std::int16_t input(float value) {
    constexpr float most = INT16_MAX;
    // In this order, NaN gives a number.
    return static_cast<std::int16_t>(cvRound(std::min(most, std::max(-most, value / input_unit))));
  }

  static std::size_t count_for(Extent extent, int channels) {
    const std::size_t rows = static_cast<std::size_t>(extent.size.height + 2) * extent.depth;
    return (rows * (extent.size.width + 2) + slack) * channels;
  }

  cv::Size size() const { return extent_.size; }
  int depth() const { return extent_.depth; }
  int channels() const { return channels_; }
  /// What a stored 1 stands for.
  float unit() const { return unit_; }
  std::ptrdiff_t pitch() const { return std::ptrdiff_t{size().width + 2} * channels_; }

  std::int16_t* at(int y, int x, int z = 0) { return numbers_.data() + offset(y, x, z); }
  const std::int16_t* at(int y, int x, int z = 0) const {
    return numbers_.data() + offset(y, x, z);
  }
  float value(int y, int x, int channel) const {
    return unit_ * static_cast<float>(at(y, x)[channel]);
  }

  Buffer<std::int16_t> release() && { return std::move(numbers_); }

 private:
  std::ptrdiff_t offset(int y, int x, int z) const {
    return (z * (size().height + 2) + y + 1) * pitch() + std::ptrdiff_t{x + 1} * channels_;
  }

  Extent extent_;
  int channels_ = 0;
  float unit_ = input_unit;
  Buffer<std::int16_t> numbers_;
};

}  // namespace normprod::network
