#pragma once

#include "stereo/learned/modes.h"
#include "stereo/learned/strip.h"

namespace normprod::stereo {

/// A plane on which a node's pixels may lie.
struct Candidate {
  /// At the node's centre.
  float disparity;
  float across;
  float down;
  /// The node whose mode it is.
  int source;

  float at(int y, int x) const {
    constexpr float centre = (node_side - 1) / 2.0F;
    return disparity + across * (x % node_side - centre) + down * (y % node_side - centre);
  }
};

/// A node's two modes, and the nearest and the furthest first mode of the 3 × 3 nodes around it.
using Candidates = std::array<Candidate, 4>;

Buffer<Candidates> candidates_of(const Buffer<Modes>& modes, cv::Size nodes);

}  // namespace normprod::stereo
