#pragma once

#include "graph/messages/message_passing.h"

#include <optional>
#include <span>
#include <vector>

namespace normprod::graph {

/// What the terms say about each two variables that share a region: the sum of those regions'
/// min-marginals, each lowered until its least entry is 0.
class PairGraph {
 public:
  struct Neighbour {
    int variable;
    int pair;
  };

  /// A pair's table, seen from one of its ends.
  struct View {
    const double* energies;
    int from_stride;
    int to_stride;

    double operator()(int from, int to) const {
      return energies[from * from_stride + to * to_stride];
    }
  };

  /// Holds only some of the pairs if `progress` cuts it short.
  PairGraph(const MessagePassing& messages, const Progress& progress);

  /// The pairs are its factors, with the lesser variable first.
  const FactorGraph& pairs() const { return pairs_; }
  /// In ascending order.
  std::span<const Neighbour> neighbours(int variable) const { return neighbours_[variable]; }
  std::optional<int> find(int a, int b) const;
  View view(int pair, int from) const;

 private:
  FactorGraph pairs_;
  Groups<Neighbour> neighbours_;
};

}  // namespace normprod::graph
