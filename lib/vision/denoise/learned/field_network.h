#pragma once

#include <normprod/core/progress.h>

#include <optional>

#include "denoise/learned/field.h"
#include "denoise/noise/noise_model.h"

namespace normprod::denoising {

/// The network works on blocks of this side. Tiles that begin at multiples of it agree where they
/// meet.
inline constexpr int network_block = 8;

struct Prediction {
  /// Of the picture against the network's blocks. Each gives a slightly different field.
  cv::Point shift;
  /// Multiplies the edge weights.
  float weight = 1;
  /// Some samples are random impulses, which the field is to disown.
  bool expects_impulses = false;
  bool with_deviation = false;
};

/// Nothing if it was stopped.
std::optional<Field> predict_field(const Observation& seen, const NoiseModel& noise,
                                   const Prediction& wanted, const Progress& progress);

}  // namespace normprod::denoising
