#pragma once

#include "denoise/samples.h"

namespace normprod::denoising {

/// The shares of samples set to the least value, and to the greatest.
struct SaltAndPepper {
  float pepper = 0;
  float salt = 0;

  float share() const { return pepper + salt; }
};

/// Counts lone extremes far from their surroundings. Zero where they look like the clipped tail of
/// other noise. Samples may be NaN.
SaltAndPepper measure_salt_and_pepper(const Planes& samples, ValueRange range);

/// Turns salt and pepper into NaN. Extremes that cluster more than chance explains are black or
/// white in the scene, and stay.
cv::Mat1f without_salt_and_pepper(const cv::Mat1f& plane, ValueRange range, SaltAndPepper shares);

/// The share of samples replaced by values spread over the whole range.
float measure_random_impulses(const Planes& samples, ValueRange range);

struct RandomImpulses {
  float share = 0;
  /// The width of the range that they are drawn from, and the deviation of the other samples'
  /// noise.
  float span = 1;
  float sigma = 0;
};

/// Each sample's probability of being sound, given an estimate that impulses have not swayed.
cv::Mat1f soundness(const cv::Mat1f& plane, const cv::Mat1f& estimate, RandomImpulses impulses);

}  // namespace normprod::denoising
