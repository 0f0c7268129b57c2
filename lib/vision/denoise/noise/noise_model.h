#pragma once

#include <normprod/vision/denoise.h>

#include "denoise/noise/impulses.h"
#include "denoise/noise/stabiliser.h"

namespace normprod::denoising {

/// What is known of an image's noise.
struct NoiseModel {
  Noise found;
  /// False if the image is too small or too masked to measure.
  bool measured = true;
  ValueRange range;
  Impulses impulses;
  /// Samples that are neither impulses nor missing are right as they are.
  bool noiseless = false;
  /// The noise's typical deviation in a colour; without noise, a small share of the contrast.
  double unit = 1;
  /// A colour's variance at each of its levels.
  Polyline variance;
  NoiseSpectrum spectrum;
  /// The first opponent plane's deviation over a colour's.
  double in_brightness = 1;
  Clipping clipping;

  Stabiliser stabiliser() const { return {variance, range, clipping}; }
  /// `samples` are those of some part of the image.
  Observation observe(const Planes& samples) const {
    return {without_salt_and_pepper(samples, range, impulses), range};
  }
};

NoiseModel measure_noise(const cv::Mat& image, const DenoiseOptions& options);

}  // namespace normprod::denoising
