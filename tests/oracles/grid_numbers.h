#pragma once

#include <normprod/solver/counting_numbers.h>

namespace normprod::testing {

/// On a grid, the trees of `trw` are the rows and the columns.
inline CountingNumbers grid_numbers(const GridMrf& grid, const RegionGraph& graph,
                                    Entropy entropy) {
  if (entropy != Entropy::trw) return counting_numbers(graph, entropy);
  const double share = grid.width == 1 || grid.height == 1 ? 1 : 0.5;
  CountingNumbers numbers{std::vector<double>(graph.region_count(), 1)};
  for (const RegionLink& link : graph.links()) {
    numbers.regions[link.parent] = share;
    numbers.regions[link.child] -= share;
  }
  return numbers;
}

}  // namespace normprod::testing
