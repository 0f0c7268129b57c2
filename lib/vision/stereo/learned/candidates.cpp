#include "stereo/learned/candidates.h"

#include "stereo/rows.h"

#include <algorithm>

namespace normprod::stereo {
namespace {

/// The gentler of two steps, if they agree: a jump on one side then leaves the slope alone.
float limited_slope(float before, float at, float after) {
  const float low = std::min(at - before, after - at);
  const float high = std::max(at - before, after - at);
  return std::clamp(std::clamp(0.0F, low, high) / node_side, -1.0F, 1.0F);
}

}  // namespace

Buffer<Candidates> candidates_of(const Buffer<Modes>& modes, cv::Size nodes) {
  const auto node_at = [&](int y, int x) {
    return std::clamp(y, 0, nodes.height - 1) * nodes.width + std::clamp(x, 0, nodes.width - 1);
  };
  Buffer<Candidates> all(modes.size());
  for_rows(nodes.height, [&](int y) {
    const auto mode = [&](int row, int column) { return modes[node_at(row, column)].first; };
    for (int x = 0, node = y * nodes.width; x < nodes.width; ++x, ++node) {
      const float own = modes[node].first;
      all[node][0] = {own, limited_slope(mode(y, x - 1), own, mode(y, x + 1)),
                      limited_slope(mode(y - 1, x), own, mode(y + 1, x)), node};
      all[node][1] = {modes[node].second, 0, 0, node};
    }
  });
  for_rows(nodes.height, [&](int y) {
    for (int x = 0, node = y * nodes.width; x < nodes.width; ++x, ++node) {
      Candidate nearest = all[node][0];
      Candidate furthest = nearest;
      for (int row = std::max(y - 1, 0); row < std::min(y + 2, nodes.height); ++row) {
        for (int column = std::max(x - 1, 0); column < std::min(x + 2, nodes.width); ++column) {
          Candidate other = all[row * nodes.width + column][0];
          other.disparity += node_side * (other.across * (x - column) + other.down * (y - row));
          if (other.disparity > nearest.disparity) nearest = other;
          if (other.disparity < furthest.disparity) furthest = other;
        }
      }
      all[node][2] = nearest;
      all[node][3] = furthest;
    }
  });
  return all;
}

}  // namespace normprod::stereo
