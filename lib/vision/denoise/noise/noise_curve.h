#pragma once

#include <span>

#include "denoise/noise/flat_patches.h"

// From the noise measured at a few levels to its variance at every level.

namespace normprod::denoising {

struct NoiseCurve {
  enum class Shape { constant, photon, free };

  Shape shape = Shape::constant;
  Polyline variance;
  /// The mean variance over the image.
  double typical = 0;

  void scale(double factor);
};

NoiseCurve constant_curve(double variance);

/// The median over the levels that texture has not reddened.
NoiseCurve constant_curve(std::span<const LevelNoise> levels);

/// A rising straight line: photon noise, and the sensor's own.
NoiseCurve photon_curve(std::span<const LevelNoise> levels, ValueRange range);

/// The simplest shape that fits white noise.
NoiseCurve white_noise_curve(std::span<const LevelNoise> levels, ValueRange range);

/// A camera's tone curve may give any shape. Texture is hard to tell from such noise, so the curve
/// is smoothed and kept near its median.
NoiseCurve camera_noise_curve(std::span<const LevelNoise> levels, ValueRange range);

}  // namespace normprod::denoising
