#pragma once

#include <normprod/model/pairwise_mrf.h>

#include <bit>

namespace normprod::pairwise {

/// An edge, as one of its nodes sees it.
struct Link {
  int other;
  std::uint32_t edge;
  /// The edge leads here, from the other node.
  bool arrives;
};

/// Each node's links, in the order of their edges. A lattice takes one byte for each node.
class Adjacency {
 public:
  explicit Adjacency(const PairwiseProblem& model);

  int nodes() const { return nodes_; }
  int max_degree() const { return max_degree_; }
  int degree(int node) const {
    return is_lattice() ? std::popcount(masks_[node])
                        : static_cast<int>(first_[node + 1] - first_[node]);
  }

  template <class Visit>
  void for_each_link(int node, const Visit& visit) const {
    if (is_lattice()) {
      for (unsigned mask = masks_[node]; mask != 0; mask &= mask - 1) {
        const Link& from_origin = steps_[std::countr_zero(mask)];
        visit(Link{from_origin.other + node, from_origin.edge + node, from_origin.arrives});
      }
      return;
    }
    for (std::uint32_t k = first_[node]; k < first_[node + 1]; ++k) {
      const std::uint32_t edge = ends_at_[k] / 2;
      const std::uint32_t end = ends_at_[k] % 2;
      visit(Link{edges_[edge][1 - end], edge, end == 1});
    }
  }

  /// Where the same edge stands among the other node's links.
  int place_at_other(const Link& link) const;

 private:
  bool is_lattice() const { return !masks_.empty(); }
  void link(const Lattice& lattice);
  void link(const EdgeList& list);

  int nodes_;
  int max_degree_ = 0;

  /// For each node of a lattice, which of the steps stay inside. Step 2d arrives along direction d,
  /// and step 2d + 1 leaves.
  Buffer<std::uint8_t> masks_;
  std::array<Link, 8> steps_{};

  /// For an edge list: 2 × edge + end, grouped by the node at that end.
  std::span<const EdgeList::Ends> edges_;
  Buffer<std::uint32_t> first_;
  Buffer<std::uint32_t> ends_at_;
};

}  // namespace normprod::pairwise
