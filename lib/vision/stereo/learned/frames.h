#pragma once

#include "stereo/learned/networks.h"

namespace normprod::stereo {

/// `run_networks` for a sequence's next frame. Rows in which neither view has changed keep their
/// forecast, at no cost. In the others, pixels that are still lean on it.
std::optional<Forecast> forecast_frame(const Pyramid& left, const Pyramid& right, const Plan& plan,
                                       StereoSequence& sequence, const Progress& progress);

}  // namespace normprod::stereo
