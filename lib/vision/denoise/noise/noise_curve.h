#pragma once

#include "denoise/noise/noise_network.h"
#include "denoise/noise/stabiliser.h"

namespace normprod::denoising {

/// The noise's variance in the first opponent plane, as a function of the brightness. Cells of like
/// brightness are pooled by their precision, so that flat ones speak for textured ones. It is
/// constant if `uniform`, or if the cells do not show otherwise. Every cell must have weight.
Polyline noise_curve(std::vector<Cell> cells, bool uniform);

}  // namespace normprod::denoising
