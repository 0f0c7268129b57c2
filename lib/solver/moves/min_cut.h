#pragma once

#include <normprod/core/progress.h>

#include <array>
#include <cstdint>
#include <span>

namespace normprod::search {

constexpr int no_neighbour = -1;

/// A node's parent in its search tree is an arc, or one of these.
enum Parent : int { terminal = -1, orphaned = -2, unclaimed = -3 };

/// A node of a flow network with up to four arcs, in one cache line.
struct GridNode {
  std::array<std::int64_t, 4> residuals;
  std::array<std::int32_t, 4> neighbours;
  /// The capacity from the source if positive, and to the sink if negative.
  std::int64_t excess;

  // The search trees, which `cut_minimally` sets up.
  std::int32_t stamp;
  unsigned depth : 27;
  int parent : 3;
  bool in_sink_tree : 1;
  bool active : 1;

  static constexpr int degree = 4;
  std::int64_t& residual(int arc) { return residuals[arc]; }
  std::int32_t& neighbour(int arc) { return neighbours[arc]; }
  /// Among the neighbour's arcs.
  static int reverse(int arc) { return arc ^ 1; }
};

/// The same with any number of arcs.
struct SparseNode {
  struct Arc {
    std::int64_t residual;
    std::int32_t neighbour;
    std::int32_t reverse;
  };

  Arc* arcs;
  std::int64_t excess;
  std::int32_t stamp;
  unsigned depth : 30;
  bool in_sink_tree : 1;
  bool active : 1;
  int parent;

  int degree;
  std::int64_t& residual(int arc) const { return arcs[arc].residual; }
  std::int32_t& neighbour(int arc) const { return arcs[arc].neighbour; }
  int reverse(int arc) const { return arcs[arc].reverse; }
};

template <class Node>
bool on_sink_side(const Node& node) {
  return node.parent != unclaimed && node.in_sink_tree;
}

/// Boykov and Kolmogorov's (2004) maximum flow, on halves of the nodes in parallel and then on
/// their union (Liu and Sun, 2010). The sink's side is the smallest there is. False if `progress`,
/// which only the calling thread asks, has stopped it.
template <class Node>
bool cut_minimally(std::span<Node> nodes, const Progress& progress);

}  // namespace normprod::search
