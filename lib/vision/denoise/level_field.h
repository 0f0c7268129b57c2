#pragma once

#include <normprod/solver/grid_solver.h>

#include "denoise/first_estimate.h"

namespace normprod::denoising {

/// An MRF for each plane of an image, all with the same edge weights, before it is cut into labels.
/// A plane x pays precision × (x − target)² / 2 at each pixel, and smoothness on x − base. Values
/// are in stabilised units.
struct LevelField {
  Planes target;
  Planes precision;
  /// Each pixel's labels are a window around this.
  Planes centre;
  /// Empty means zero.
  Planes base;
  /// Edges to the right, and edges down. Empty means all 1.
  Planes edge_weights;
  /// The planes are opponent colours, not the image's own.
  bool opponent = false;
  /// Where the image is noiseless: nonzero for the samples that must come back as they are.
  Planes exact;
};

/// How a field is cut into labels, and how it is best solved.
struct LevelModel {
  int labels = 0;
  /// Between two labels, in stabilised units.
  float step = 0;
  Smoothness smoothness;
  SolveOptions solve_options;
};

LevelModel level_model(const NoiseModel& noise, PatchEffort effort);

LevelField level_field(const FirstEstimate& first, const NoiseModel& noise, PatchEffort effort);

}  // namespace normprod::denoising
