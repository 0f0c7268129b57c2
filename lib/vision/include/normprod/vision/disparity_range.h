#pragma once

namespace normprod {

/// In pixels, with both ends included.
struct DisparityRange {
  int min = 0;
  int max = 0;

  int count() const { return max - min + 1; }
  bool operator==(const DisparityRange&) const = default;
};

}  // namespace normprod
