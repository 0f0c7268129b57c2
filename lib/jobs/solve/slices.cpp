#include "solve/slices.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace normprod::jobs {

Slices::Slices(const Lattice& lattice) : lattice_(lattice) {
  constexpr int most_slices = 12;
  const int count = std::min(lattice.depth, most_slices);
  for (int k = 0; k < count; ++k)
    shown_.push_back(static_cast<int>((k + 0.5) * lattice.depth / count));
}

cv::Mat Slices::laid_out(const cv::Mat& values) const {
  if (values.empty()) return {};
  const int width = lattice_.width;
  const int height = lattice_.height;
  const cv::Mat stack = values.reshape(1, lattice_.depth * height);
  if (lattice_.depth == 1) return stack.clone();

  const auto count = static_cast<int>(shown_.size());
  const int columns =
      std::clamp(static_cast<int>(std::ceil(std::sqrt(1.0 * count * height / width))), 1, count);
  const int rows = (count + columns - 1) / columns;
  const int gap = 1 + std::min(width, height) / 50;
  cv::Mat sheet(rows * (height + gap) - gap, columns * (width + gap) - gap, CV_32F,
                cv::Scalar(NAN));
  for (int k = 0; k < count; ++k) {
    const cv::Rect place(k % columns * (width + gap), k / columns * (height + gap), width, height);
    stack.rowRange(shown_[k] * height, (shown_[k] + 1) * height).convertTo(sheet(place), CV_32F);
  }
  return sheet;
}

std::string Slices::caption() const {
  if (lattice_.depth == 1) return "";
  return fmt::format(" Row by row, these are slices {} of {}, counted from 0.",
                     fmt::join(shown_, ", "), lattice_.depth);
}

}  // namespace normprod::jobs
