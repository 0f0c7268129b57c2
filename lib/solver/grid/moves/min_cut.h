#pragma once

#include <normprod/core/buffer.h>
#include <normprod/core/progress.h>

#include <array>
#include <cstdint>
#include <span>

namespace normprod::grid {

/// A node with up to four arcs. The reverse of arc k is its neighbour's arc k ^ 1.
struct CutNode {
  static constexpr int arcs = 4;
  static constexpr int no_neighbour = -1;
  enum Parent : unsigned { terminal = arcs, orphaned, free };

  std::array<std::int64_t, arcs> residual;
  /// The capacity from the source if positive, and to the sink if negative.
  std::int64_t excess;
  std::array<std::int32_t, arcs> neighbour;

  // The search trees, which `cut_minimally` sets up.
  std::int32_t stamp;
  unsigned depth : 27;
  /// An arc, or one of `Parent`.
  unsigned parent : 3;
  bool in_sink_tree : 1;
  bool active : 1;

  bool on_sink_side() const { return parent != free && in_sink_tree; }
};

/// Boykov and Kolmogorov's (2004) maximum flow, on halves of the nodes in parallel and then on
/// their union (Liu and Sun, 2010). The sink's side is the smallest there is. False if `progress`,
/// which only the calling thread asks, has stopped it.
bool cut_minimally(std::span<CutNode> nodes, const Progress& progress);

}  // namespace normprod::grid
