#pragma once

#include <normprod/vision/disparity_range.h>

#include <array>
#include <vector>

namespace normprod {

/// What consecutive frames from one rig share: their alignment and their range. It begins empty.
/// The matcher of each frame reads it, and brings it up to date.
struct StereoSequence {
  /// For so many frames an alignment is kept, and a range remembered.
  static constexpr int memory = 30;

  int width = 0;
  int height = 0;
  /// The coefficients of a quadratic in x and y.
  std::array<double, 6> vertical_offset{};
  /// Of the frame in which that was measured. A frame that matches far less is measured anew.
  double share_matched = 0;
  int frames_to_keep_offset = 0;
  /// What the latest frames showed.
  std::vector<DisparityRange> ranges;
};

}  // namespace normprod
