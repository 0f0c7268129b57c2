#pragma once

#include <span>
#include <vector>

#include "denoise/planes.h"

namespace normprod::denoising {

struct NoiseSpectra {
  /// For each opponent plane, scaled so that a pixel's variance is 1 on average.
  std::vector<Spectrum> spectra;
  /// What that variance is, in units of `scale` squared.
  double variance = 0;
  bool correlated = false;
  /// The flattest patches hold more than white noise.
  bool textured = false;
  /// They hold so much more that only the gaps in them tell the variance.
  bool crowded = false;
};

/// Measures the noise at each frequency in the patches at `corners`, and tells it from texture.
NoiseSpectra noise_spectra(const Planes& colours, std::span<const cv::Point> corners, float scale,
                           bool may_be_correlated);

}  // namespace normprod::denoising
