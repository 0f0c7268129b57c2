#pragma once

#include "stereo/solve/passes.h"

namespace normprod::stereo {

/// From the final solve's nodes to a full-size map: refills what the right view contradicts, takes
/// the weighted median, and rates each pixel.
DisparityMap finish_map(const Pair& pair, const Guides& guides, const StereoOptions& options,
                        const StereoSolution& solution);

}  // namespace normprod::stereo
