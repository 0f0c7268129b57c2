#pragma once

#include "denoise/noise/noise_model.h"

namespace normprod::denoising {

/// Gives `restored`, a colour of the picture seen, the local means that its samples had, and so
/// their total light. Only where samples were clipped may a mean move, by as much as that can
/// explain.
void keep_local_means(const cv::Mat1f& samples, const NoiseModel& noise, cv::Mat1f& restored);

}  // namespace normprod::denoising
