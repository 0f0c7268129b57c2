#pragma once

#include <array>
#include <optional>
#include <vector>

namespace normprod {

/// How a camera forms a raw image, in OpenCV's conventions. Matrices are in row order.
struct Lens {
  std::array<double, 9> intrinsics{};
  std::vector<double> distortion;
  bool fisheye = false;
};

/// Focal lengths and principal point, in pixels.
struct Pinhole {
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
};

/// A camera after rectification.
struct RectifiedCamera {
  /// From the raw camera's frame.
  std::array<double, 9> rotation{1, 0, 0, 0, 1, 0, 0, 0, 1};
  /// 3 × 4. Its last column is −focal length × the camera's position.
  std::array<double, 12> projection{};

  /// One that stands `x` to the right of the rig's origin, and `y` below it.
  static RectifiedCamera at(double x, double y, const Pinhole& pinhole) {
    return {.projection = {pinhole.fx, 0, pinhole.cx, -pinhole.fx * x,  //
                           0, pinhole.fy, pinhole.cy, -pinhole.fy * y,  //
                           0, 0, 1, 0}};
  }
  Pinhole pinhole() const { return {projection[0], projection[5], projection[2], projection[6]}; }
};

/// Takes a point from the first camera's frame to the second one's.
struct RelativePose {
  std::array<double, 9> rotation{};
  std::array<double, 3> translation{};
};

/// Two calibrated cameras, side by side or one above the other. It has `rectified`, or `lenses` and
/// `pose`. With all three, `rectified` describes only images that were rectified elsewhere.
struct StereoRig {
  /// Unset where the images are rectified already.
  std::optional<std::array<Lens, 2>> lenses;
  std::optional<std::array<RectifiedCamera, 2>> rectified;
  std::optional<RelativePose> pose;
  /// Width and height of the rectified images, where they differ from the raw ones'.
  std::optional<std::array<int, 2>> rectified_size;
  /// The length of the rig's unit. An OpenCV file does not say.
  std::optional<double> metres_per_unit;
};

}  // namespace normprod
