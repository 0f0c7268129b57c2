#pragma once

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

}  // namespace normprod::stereo
