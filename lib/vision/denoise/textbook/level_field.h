#pragma once

#include "denoise/noise/noise_model.h"

namespace normprod::denoising {

/// The textbook MRF for each plane of an image, before it is cut into labels: the noisy pixels as
/// data, and total variation that weakens with contrast. A plane x pays precision × (x − target)² /
/// 2 at each pixel. Values are in stabilised units.
struct LevelField {
  Planes target;
  Planes precision;
  /// Each pixel's labels are a window around this.
  Planes centre;
  /// Edges to the right, and edges down, for all planes.
  Planes edge_weights;
  /// The planes are opponent colours, not the image's own.
  bool opponent = false;

  /// From this precision on, a sample is exact, and comes back as it is.
  static constexpr float exact = 100;
};

LevelField level_field(const Observation& seen, const NoiseModel& noise,
                       const Stabiliser& stabiliser);

}  // namespace normprod::denoising
