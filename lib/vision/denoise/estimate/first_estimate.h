#pragma once

#include "denoise/bm3d/bm3d.h"
#include "denoise/noise/noise_model.h"

namespace normprod::denoising {

/// What BM3D makes of each pixel before the MRF is solved: colours, in stabilised units.
struct FirstEstimate {
  /// The samples, with the estimate in place of those not trusted.
  Planes observed;
  /// Each sample's probability of being there and no impulse.
  Planes trust;
  Planes estimate;
  /// As `PatchEstimate::support`. Empty with `PatchEffort::none`, whose estimate is a median.
  cv::Mat1f support;
};

FirstEstimate first_estimate(const Planes& samples, const NoiseModel& noise, PatchEffort effort,
                             const Progress& progress);

}  // namespace normprod::denoising
