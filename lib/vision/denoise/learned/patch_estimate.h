#pragma once

#include <normprod/core/progress.h>

#include "denoise/noise/noise_model.h"

namespace normprod::denoising {

/// BM3D's estimate of the colours, under white noise. It finds what repeats further apart than the
/// network sees. `first` is an earlier estimate, which stands in for gaps.
Planes patch_estimate(const Observation& seen, const NoiseModel& noise, const Planes& first,
                      int lattices, const Progress& progress);

}  // namespace normprod::denoising
