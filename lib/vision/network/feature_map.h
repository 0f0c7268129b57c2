#pragma once

#include <normprod/core/buffer.h>

#include <algorithm>
#include <cstdint>
#include <opencv2/core.hpp>

namespace normprod::network {

/// Channels in 16-bit fixed point, pixel by pixel, with a border of zeros one pixel wide.
class FeatureMap {
 public:
  static constexpr float input_unit = 1.0F / 4096;
  /// A convolution may read this many pixels past the last.
  static constexpr int slack = 32;

  FeatureMap() = default;
  /// The pixels are left unset. `memory` may be what another map no longer needs.
  FeatureMap(cv::Size size, int channels, float unit = input_unit, Buffer<std::int16_t> memory = {})
      : size_(size), channels_(channels), unit_(unit), numbers_(std::move(memory)) {
    numbers_.clear();
    numbers_.resize(count_for(size, channels));
    std::fill(numbers_.data(), at(0, 0), 0);
    for (int y = 0; y < size.height; ++y) std::fill(at(y, size.width), at(y + 1, 0), 0);
    std::fill(at(size.height, 0), numbers_.data() + numbers_.size(), 0);
  }

  /// As a network's input, which saturates at ±8.
  static std::int16_t input(float value) {
    constexpr float most = INT16_MAX;
    // In this order, NaN gives a number.
    return static_cast<std::int16_t>(cvRound(std::min(most, std::max(-most, value / input_unit))));
  }

  static std::size_t count_for(cv::Size size, int channels) {
    return (static_cast<std::size_t>(size.height + 2) * (size.width + 2) + slack) * channels;
  }

  cv::Size size() const { return size_; }
  int channels() const { return channels_; }
  /// What a stored 1 stands for.
  float unit() const { return unit_; }
  std::ptrdiff_t pitch() const { return std::ptrdiff_t{size_.width + 2} * channels_; }

  std::int16_t* at(int y, int x) { return numbers_.data() + offset(y, x); }
  const std::int16_t* at(int y, int x) const { return numbers_.data() + offset(y, x); }
  float value(int y, int x, int channel) const {
    return unit_ * static_cast<float>(at(y, x)[channel]);
  }

  Buffer<std::int16_t> release() && { return std::move(numbers_); }

 private:
  std::ptrdiff_t offset(int y, int x) const {
    return (y + 1) * pitch() + std::ptrdiff_t{x + 1} * channels_;
  }

  cv::Size size_;
  int channels_ = 0;
  float unit_ = input_unit;
  Buffer<std::int16_t> numbers_;
};

}  // namespace normprod::network
