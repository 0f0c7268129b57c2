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

/// A camera after rectification.
struct RectifiedCamera {
  /// From the raw camera's frame.
  std::array<double, 9> rotation{1, 0, 0, 0, 1, 0, 0, 0, 1};
  /// 3 × 4. Its entry (0, 3) is −focal length × the camera's position along the baseline.
  std::array<double, 12> projection{};
};

/// Takes a point from the left camera's frame to the right one's.
struct RelativePose {
  std::array<double, 9> rotation{};
  std::array<double, 3> translation{};
};

/// Two calibrated cameras, left then right. It has `rectified`, or else `lenses` and `pose`.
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
