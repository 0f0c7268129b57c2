#pragma once

#include "stereo/cost/cost_volume.h"

#include <normprod/solver/grid_solver.h>

namespace normprod::stereo {

/// What shapes a view's model, besides its costs.
struct ModelShape {
  Smoothness smoothness;
  /// Edge weights fall with contrast; otherwise all are equal.
  bool follow_contrast = true;
  /// Fewer than the range's count needs a guide, around which each node's window is placed.
  int labels = 1;
};

/// The model of these rows of nodes.
GridMrf matching_model(const Matching& matching, const ModelShape& shape, cv::Range rows);

/// A solution's disparities, refined between the labels from the beliefs' means if it has them,
/// and otherwise from the costs.
cv::Mat1f disparities_of(const Matching& matching, const GridMrf& model,
                         const GridSolution& solution);

}  // namespace normprod::stereo
