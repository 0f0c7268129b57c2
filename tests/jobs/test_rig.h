#pragma once

#include <normprod/model/stereo_rig.h>

#include <opencv2/calib3d.hpp>

/// Two cameras that differ, distort, and are not quite parallel. Lengths are in metres.
struct TestRig {
  cv::Size size{320, 240};
  std::array<cv::Matx33d, 2> intrinsics{
      {{260, 0, 155, 0, 261, 124, 0, 0, 1}, {256, 0, 163, 0, 257, 116, 0, 0, 1}}};
  std::array<cv::Vec4d, 2> distortion{{{-0.15, 0.04, 0.001, -0.002}, {-0.12, 0.03, 0, 0.001}}};
  cv::Vec3d turn{-0.012, 0.015, 0.008};
  cv::Vec3d shift{-0.08, 0.002, 0.001};
  bool fisheye = false;

  cv::Matx33d rotation() const {
    cv::Matx33d matrix;
    cv::Rodrigues(turn, matrix);
    return matrix;
  }

  normprod::StereoRig raw() const {
    const auto lens = [&](int view) {
      const cv::Vec4d& own = distortion[view];
      return normprod::Lens{std::to_array(intrinsics[view].val), {own.val, own.val + 4}, fisheye};
    };
    const cv::Matx33d matrix = rotation();
    return {.lenses = std::array{lens(0), lens(1)},
            .pose = normprod::RelativePose{std::to_array(matrix.val), std::to_array(shift.val)},
            .metres_per_unit = 1};
  }

  struct Rectification {
    std::array<cv::Matx33d, 2> rotations;
    std::array<cv::Matx34d, 2> projections;
    cv::Matx44d q;
  };
  Rectification rectification(double alpha = 0, int flags = cv::CALIB_ZERO_DISPARITY) const {
    Rectification found;
    cv::stereoRectify(intrinsics[0], distortion[0], intrinsics[1], distortion[1], size, rotation(),
                      shift, found.rotations[0], found.rotations[1], found.projections[0],
                      found.projections[1], found.q, flags, alpha);
    return found;
  }
};
