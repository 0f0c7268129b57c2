#pragma once

#include "grid/engine/engine.h"
#include "moves/cut_moves.h"

namespace normprod::grid {

/// A grid, as `CutMoves` reads it.
class CutTerms {
 public:
  using Node = search::GridNode;

  CutTerms(const EngineSetup& setup, std::size_t most_nodes)
      : setup_(setup), model_(setup.model), most_nodes_(most_nodes) {}

  std::size_t nodes() const { return model_.pixels(); }
  int labels() const { return model_.labels; }
  int offset(int pixel) const { return model_.offset(pixel); }
  double cost(int pixel, int label) const { return model_.cost(pixel, label); }
  double energy(const GridLabeling& labeling) const { return normprod::energy(model_, labeling); }
  static int max_degree() { return Node::degree; }
  double dearest_edge() const { return grid::dearest_edge(model_, setup_.magnitudes); }
  bool integral() const { return setup_.magnitudes.integral; }

  std::span<Node> network(std::span<const search::Offer> offers) {
    if (offers.size() > most_nodes_) return {};
    if (network_.size() < offers.size()) network_ = Buffer<Node>(offers.size());
    return {network_.data(), offers.size()};
  }

  template <class Visit>
  void for_each_arc(int pixel, Node& /*node*/, const Visit& visit) const {
    const int x = pixel % model_.width;
    const std::size_t down = nodes() + pixel;
    const std::array others{pixel - 1, pixel + 1, pixel - model_.width, pixel + model_.width};
    const std::array<std::size_t, 4> edges{pixel - std::size_t{1}, static_cast<std::size_t>(pixel),
                                           down - model_.width, down};
    const std::array exists{x > 0, x + 1 < model_.width, others[2] >= 0,
                            others[3] < static_cast<int>(nodes())};
    for (int arc = 0; arc < Node::degree; ++arc) {
      if (!exists[arc]) continue;
      const double weight = model_.edge_weight(edges[arc]);
      visit(arc, others[arc],
            [&](int own, int other) { return weight * model_.smoothness.cost(own - other); });
    }
  }

 private:
  const EngineSetup& setup_;
  const GridProblem& model_;
  std::size_t most_nodes_;
  Buffer<Node> network_;
};

class Moves final : public search::CutMoves<CutTerms> {
 public:
  static constexpr std::size_t bytes_per_node = sizeof(search::GridNode) + 40;

  /// A move that would take more than `most_nodes` is left out. `setup` must outlive this.
  Moves(const EngineSetup& setup, std::size_t most_nodes, Progress progress)
      : CutMoves({setup, most_nodes}, std::move(progress)) {}
};

}  // namespace normprod::grid
