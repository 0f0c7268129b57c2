#pragma once

#include "stereo/prepare/view.h"

#include <cstdint>
#include <vector>

namespace normprod::stereo {

/// Raises each of `contrasts` to the difference between two runs of one channel.
inline void widen(const std::uint8_t* a, const std::uint8_t* b, int count,
                  std::uint8_t* __restrict contrasts) {
  for (int x = 0; x < count; ++x) {
    const std::uint8_t step = (a[x] > b[x] ? a[x] : b[x]) - (a[x] > b[x] ? b[x] : a[x]);
    contrasts[x] = step > contrasts[x] ? step : contrasts[x];
  }
}

/// A row's largest differences in any channel from the pixels to the right, and from those below.
struct ContrastRow {
  explicit ContrastRow(const View& of) : view(of), across(of.grey.cols), down(of.grey.cols) {}

  void describe(int y) {
    std::ranges::fill(across, 0);
    std::ranges::fill(down, 0);
    for (const cv::Mat1b& plane : view.colour) {
      widen(plane[y], plane[y] + 1, plane.cols - 1, across.data());
      widen(plane[y], plane[std::min(y + 1, plane.rows - 1)], plane.cols, down.data());
    }
  }

  const View& view;
  std::vector<std::uint8_t> across;
  std::vector<std::uint8_t> down;
};

/// Edge weights for these rows of nodes, which fall where the colour changes.
Buffer<std::uint8_t> contrast_weights(const Pyramid& pyramid, int stride, cv::Range rows);

}  // namespace normprod::stereo
