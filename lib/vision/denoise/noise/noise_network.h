#pragma once

#include <functional>
#include <vector>

#include "denoise/observation.h"

namespace normprod::denoising {

/// How noise differs from white noise that is alike in every colour. All three are logarithms.
struct NoiseSpectrum {
  /// The colour differences' deviation over that of the brightness.
  float colour = 0;
  /// What means of 4 × 4 pixels leave of the deviation, over what they leave of white noise.
  float coarseness = 0;
  float colour_coarseness = 0;
};

/// What the network makes of 16 × 16 pixels.
struct Cell {
  static constexpr int side = 16;

  float brightness = 0;
  /// Probabilities; the rest is that of no noise. A cell that is constant, or nearly all missing,
  /// tells nothing, and has no precision either.
  float gaussian = 0;
  float photons = 0;
  float correlated = 0;
  /// If there is noise: the logarithm of its deviation in the first opponent plane, and that
  /// estimate's precision.
  float log_level = 0;
  float precision = 0;
  NoiseSpectrum spectrum;
  /// Shares of the samples.
  float pepper = 0;
  float salt = 0;
  float other_impulses = 0;

  float noisy() const { return gaussian + photons + correlated; }
  double weight() const { return double{noisy()} * precision; }
};

template <class Value>
double mean_over(const std::vector<Cell>& cells, Value value) {
  double sum = 0;
  for (const Cell& cell : cells) sum += std::invoke(value, cell);
  return sum / cells.size();
}

struct Cells {
  cv::Size size;
  /// Row by row.
  std::vector<Cell> all;
};

Cells measure_cells(const Observation& seen);

}  // namespace normprod::denoising
