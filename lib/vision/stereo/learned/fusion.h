#pragma once

#include "stereo/learned/forecast.h"

#include <span>

namespace normprod::stereo {

/// For views of another size, in their pixels.
Forecast resized(const Forecast& forecast, cv::Size size);

/// At each pixel, the forecasts vote by their odds of being right. The first one's memory is
/// reused.
Forecast fused(std::span<Forecast> forecasts);

}  // namespace normprod::stereo
