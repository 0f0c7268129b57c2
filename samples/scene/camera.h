#pragma once

#include "solid.h"

#include <opencv2/core/mat.hpp>
#include <vector>

namespace normprod::samples {

struct Light {
  /// Towards the lamp, which is far away.
  Vector direction;
  Colour direct;
  Colour ambient;
  /// The lamp's width, as an angle. It softens the shadows.
  float width = 0;
};

struct Scene {
  std::vector<Solid> solids;
  Light light;
};

/// A pinhole, which traces rays.
struct Camera {
  cv::Size size;
  /// In pixels.
  float focal_length = 0;
  cv::Point2f principal_point;
  Vector place;
  /// The rows point to the picture's right, to its top, and ahead.
  cv::Matx33f axes;

  /// The mean of `samples` × `samples` rays for each pixel.
  cv::Mat3f photograph(const Scene& scene, int samples) const;
  /// At the pixels' centres, along the axis. Infinite where there is nothing.
  cv::Mat1f depth(const Scene& scene) const;
};

}  // namespace normprod::samples
