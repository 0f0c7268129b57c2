#pragma once

#include <normprod/vision/disparity_range.h>

#include <normprod/solver/grid_solver.h>
#include <opencv2/core/mat.hpp>

#include <array>
#include <vector>

namespace normprod {

/// What consecutive frames from one rig share: their alignment, their range, and what has stayed
/// still. It begins empty. The matcher of each frame reads it, and brings it up to date.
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
  /// The networks' last word on each row, and the two views as they saw that row. These images are
  /// replaced and never changed, so a copy of the sequence is independent.
  std::vector<cv::Mat> forecast;
  std::vector<cv::Mat> views;
  /// Where the last solve ended, if it took long enough for a warm start to pay.
  DualState dual;
};

}  // namespace normprod
