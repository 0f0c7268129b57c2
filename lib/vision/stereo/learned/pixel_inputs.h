#pragma once

#include "network/feature_map.h"
#include "stereo/learned/candidates.h"

namespace normprod::stereo {

/// What the pixel network sees: how well each pixel suits each candidate, in a map with a place for
/// each 2 × 2 pixels; and a map of the nodes.
std::vector<network::FeatureMap> pixel_inputs(const Strip& strip, const Buffer<Modes>& modes,
                                              const Buffer<Candidates>& candidates);

}  // namespace normprod::stereo
