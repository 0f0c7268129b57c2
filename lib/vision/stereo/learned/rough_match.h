#pragma once

#include "stereo/learned/node_costs.h"
#include "stereo/sides.h"

namespace normprod::stereo {

/// One iteration on each view's nodes, with no learning. It tells the network what lies beyond its
/// sight: which parts the other view hides. `weight` scales the smoothness.
BothViews<cv::Mat1f> match_roughly(const Strip& strip, const NodeCosts& costs, double weight);

}  // namespace normprod::stereo
