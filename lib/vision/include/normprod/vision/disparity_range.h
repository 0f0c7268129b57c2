#pragma once

#include <algorithm>

namespace normprod {

/// In pixels, with both ends included.
struct DisparityRange {
  int min = 0;
  int max = 0;

  int count() const { return max - min + 1; }
  float clamp(float disparity) const {
    return std::min(static_cast<float>(max), std::max(static_cast<float>(min), disparity));
  }
  bool operator==(const DisparityRange&) const = default;
};

}  // namespace normprod
