#pragma once

#include <opencv2/core/mat.hpp>

#include <cstdint>

namespace normprod::stereo {

/// The view that a map belongs to. Its column x matches column x + side × disparity of the other.
enum Side : int { left_side = -1, right_side = 1 };

inline Side opposite(Side side) { return side == left_side ? right_side : left_side; }

template <class T>
struct BothViews {
  T left;
  T right;

  T& operator[](Side side) { return side == left_side ? left : right; }
  const T& operator[](Side side) const { return side == left_side ? left : right; }
};

/// What comparing the two views' maps says of a pixel.
enum Status : std::uint8_t {
  matched,
  /// The other view sees this place, but disagrees on its disparity.
  mismatched,
  /// Nothing in the other view lands here.
  occluded,
};

/// What one pass knows of one view, on a grid with a node for each `stride` × `stride` pixels.
/// Disparities are in full-size pixels at every stride.
struct Estimate {
  int stride = 1;
  /// Dense: where the status is not `matched`, it is filled in from around.
  cv::Mat1f disparity;
  cv::Mat1b status;
  /// The plane of the node's colour segment, or NaN where none fits. Empty without planes.
  cv::Mat1f plane;

  bool empty() const { return disparity.empty(); }
};

}  // namespace normprod::stereo
