#pragma once

#include "moves/cut_moves.h"
#include "pairwise/model.h"
#include "scratch.h"

namespace normprod::pairwise {

/// A model, as `CutMoves` reads it. A forbidden pair costs much, but not infinitely much.
class CutTerms {
 public:
  using Node = search::SparseNode;

  /// `model` must outlive this.
  CutTerms(const Model& model, std::size_t most_bytes) : model_(model), most_bytes_(most_bytes) {
    const Scaling scaling = model.scaling(Precision::float64);
    dearest_ = scaling.cap / scaling.units +
               model.magnitudes.max_weight * std::abs(model.magnitudes.least_pair);
  }

  std::size_t nodes() const { return model_.problem.nodes(); }
  int labels() const { return model_.problem.labels; }
  static int offset(int /*node*/) { return 0; }
  double cost(int node, int label) const { return model_.problem.cost(node, label); }
  double energy(const GridLabeling& labeling) const {
    return normprod::energy(model_.problem, labeling);
  }
  int max_degree() const { return std::max(model_.adjacency.max_degree(), 1); }
  double dearest_edge() const { return 2 * dearest_; }
  bool integral() const { return model_.magnitudes.integral; }

  std::span<Node> network(std::span<const search::Offer> offers) {
    // The offers, the labelings and the flow's queues take about this much more for each node.
    constexpr std::size_t bookkeeping = 40;
    std::size_t arcs = 0;
    for (const search::Offer offer : offers) arcs += model_.adjacency.degree(offer.node);
    const std::size_t bytes = offers.size() * sizeof(Node) + arcs * sizeof(Node::Arc);
    if (bytes + offers.size() * bookkeeping > most_bytes_) return {};
    auto* network = reinterpret_cast<Node*>(room_.take<std::byte>(bytes));
    auto* next = reinterpret_cast<Node::Arc*>(network + offers.size());
    for (std::size_t index = 0; index < offers.size(); ++index) {
      network[index].arcs = next;
      next += network[index].degree = model_.adjacency.degree(offers[index].node);
    }
    return {network, offers.size()};
  }

  template <class Visit>
  void for_each_arc(int from, Node& node, const Visit& visit) const {
    int arc = 0;
    model_.adjacency.for_each_link(from, [&](const Link& link) {
      const double weight = model_.problem.edge_weight(link.edge);
      visit(arc, link.other, [&](int own, int other) {
        return std::min(
            link.arrives ? model_.pairs(other, own, weight) : model_.pairs(own, other, weight),
            dearest_);
      });
      if (node.neighbour(arc) != search::no_neighbour)
        node.arcs[arc].reverse = model_.adjacency.place_at_other(link);
      ++arc;
    });
  }

 private:
  const Model& model_;
  std::size_t most_bytes_;
  double dearest_;
  Scratch room_;
};

using Moves = search::CutMoves<CutTerms>;

}  // namespace normprod::pairwise
