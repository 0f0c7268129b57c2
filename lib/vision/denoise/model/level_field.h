#pragma once

#include <normprod/solver/grid_solver.h>

#include "denoise/estimate/first_estimate.h"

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

  /// From this precision on, a sample is exact, and comes back as it is.
  static constexpr float exact = 100;
};

/// One kind of field, how it is cut into labels, and how it is best solved.
struct LevelModel {
  LevelField (*field)(const FirstEstimate& first, const NoiseModel& noise) = nullptr;
  int labels = 0;
  /// Between two labels, in stabilised units.
  float step = 0;
  Smoothness smoothness;
  SolveOptions solve_options;
  Update update = Update::round_trip;
  /// Its data term is so strong that rough beliefs give the posterior mean.
  bool rough = false;
};

/// For noise: the data term is the patch-based estimate, with some of the noisy pixel where that
/// estimate has lost detail, and the smoothness follows its edges.
LevelModel guided_model();

/// For gaps in a noiseless image: the labels are corrections to the patch-based estimate. They are
/// known at the sound samples, and spread along the edges into the gaps.
LevelModel inpainting_model();

/// The textbook: the noisy pixels as data, and total variation that weakens with contrast.
LevelModel plain_model(const NoiseModel& noise);

/// The precision of a noiseless image's samples: exact where they are sound.
inline Planes exact_where_sound(const FirstEstimate& first, float elsewhere) {
  return planes_of(first.trust.size(), [&](std::size_t c) {
    return plane_of(first.trust[c].size(), [&](int y, int x) {
      return first.trust[c](y, x) > 0.5F ? LevelField::exact : elsewhere;
    });
  });
}

}  // namespace normprod::denoising
