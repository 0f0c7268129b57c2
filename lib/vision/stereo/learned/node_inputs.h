#pragma once

#include "network/feature_map.h"
#include "stereo/learned/node_costs.h"
#include "stereo/sides.h"

namespace normprod::stereo {

/// What the node network sees: a map of the nodes, and a volume of their cells. `earlier` is the
/// rough match.
std::vector<network::FeatureMap> node_inputs(const Strip& strip, const NodeCosts& costs,
                                             const BothViews<cv::Mat1f>& earlier);

}  // namespace normprod::stereo
