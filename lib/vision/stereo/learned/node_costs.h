#pragma once

#include "stereo/learned/strip.h"

namespace normprod::stereo {

/// Matching costs at every label, pooled over each node's pixels: four times their means.
struct NodeCosts {
  /// Census, census of a blurred image at three times the spacing, gradients, and colour.
  static constexpr int kinds = 4;

  struct Summary {
    std::array<std::uint8_t, kinds> mean;
    std::array<std::uint8_t, kinds> least;
  };

  /// [node][cell][kind][label of the cell]
  Buffer<std::uint8_t> cells;
  /// [node][label]: one cost that does without learning.
  Buffer<std::uint8_t> blended;
  Buffer<Summary> summaries;
};

NodeCosts pool_costs(const Strip& strip);

}  // namespace normprod::stereo
