#pragma once

#include <normprod/vision/denoise.h>

#include <vector>

#include "denoise/noise/impulses.h"
#include "denoise/noise/stabiliser.h"

namespace normprod::denoising {

/// What is known of an image's noise. All later steps work in stabilised units, in which the noise
/// has deviation 1.
struct NoiseModel {
  Noise found;
  /// False if the image is too small or too masked to measure.
  bool measured = true;
  /// Some of the noise found may be texture.
  bool textured = false;
  ValueRange range;
  SaltAndPepper salt_and_pepper;
  /// Samples that are neither impulses nor missing are right as they are. The stabilised unit is
  /// then a small share of the image's contrast.
  bool noiseless = false;
  /// The size of that unit, typically.
  double unit = 1;
  /// For each colour.
  std::vector<Stabiliser> stabilisers;
  /// For each opponent plane, in stabilised units.
  std::vector<Spectrum> spectra;

  RandomImpulses random_impulses(std::size_t colour) const {
    return {static_cast<float>(found.random_impulses), stabilisers[colour].span(),
            noiseless ? 0.0F : 1.0F};
  }
};

NoiseModel measure_noise(const cv::Mat& image, const DenoiseOptions& options);

}  // namespace normprod::denoising
