#pragma once

#include "denoise/observation.h"

namespace normprod::denoising {

/// The shares of impulses, as the samples that lie below and above calm neighbours suggest them.
struct TwoSides {
  float below = 0;
  float above = 0;
};

struct LoneSamples {
  /// Pepper and salt.
  TwoSides extremes;
  /// Of any value. The dots of text and of drawings have one.
  TwoSides random;
};

/// Impulses strike calm places as often as any, while what passes for them in text is part of
/// strokes.
LoneSamples count_lone_samples(const Observation& seen);

}  // namespace normprod::denoising
