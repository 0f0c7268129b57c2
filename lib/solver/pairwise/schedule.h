#pragma once

#include <vector>

#include "pairwise/adjacency.h"

namespace normprod::pairwise {

/// The order in which a sweep visits the nodes, whatever the thread count. Each edge lies
/// *ahead* of its earlier node, and *behind* its later one.
///
/// The nodes are cut into blocks, and put into phases such that no edge joins two blocks within one
/// phase: those run on different threads. Within a block, the nodes whose predecessors are all done
/// form a batch. No edge joins two of them, so their messages can share a vector.
///
/// Nodes are stored by *position*, batch after batch, and edges by *slot*, in the order of their
/// earlier nodes.
struct Schedule {
  /// Consecutive positions.
  struct Batch {
    int first;
    int end;
  };
  using Task = std::vector<Batch>;

  /// Set in a slot's number if the edge leads from its later node to its earlier one.
  static constexpr std::uint32_t reversed = 1U << 31;

  /// With `in_strands`, a thin graph's blocks are cut further, into strands that are swept side by
  /// side. That fills the vectors, but slows what has to travel far.
  Schedule(const PairwiseProblem& model, const Adjacency& adjacency, bool in_strands);

  std::size_t slots() const { return behind.size(); }

  /// TRW's counting number of each slot: the largest that keeps their sum ahead of each node, and
  /// behind each, within 1. They are then the edges' shares of a mixture of monotonic chains.
  Buffer<float> chain_shares() const;

  std::vector<std::vector<Task>> phases;
  Buffer<std::int32_t> node_at;
  /// For each position and one more: its first slot, and its first place in `behind`.
  Buffer<std::uint32_t> first_ahead;
  Buffer<std::uint32_t> first_behind;
  /// Slots, in the order of their later nodes.
  Buffer<std::uint32_t> behind;
  /// For each edge in use.
  Buffer<std::uint32_t> slot_of;
  /// The most edges that one node has on either side, and the most nodes or edges in a batch.
  int widest_side = 0;
  int widest_batch = 0;
};

}  // namespace normprod::pairwise
