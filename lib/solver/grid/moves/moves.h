#pragma once

#include <optional>
#include <vector>

#include "grid/engine/engine.h"
#include "grid/moves/min_cut.h"

namespace normprod::grid {

/// Improves labelings of the model as given by minimum cuts. No move raises the energy by more than
/// rounding, and one that is stopped changes nothing.
class Moves {
 public:
  static constexpr std::size_t bytes_per_node = sizeof(CutNode) + 40;

  /// A move that would take more than `most_nodes` is left out. `setup` must outlive this.
  Moves(const EngineSetup& setup, std::size_t most_nodes, Progress progress);

  /// Expansion moves in which only these pixels take part, each for its two rivals.
  void settle(GridLabeling& labeling, std::span<const Rivals> doubts);

  /// Takes over the parts of `other` that help (Lempitsky and others, 2010).
  void fuse(GridLabeling& labeling, const GridLabeling& other);

  /// One cycle of α-expansion (Boykov, Veksler and Zabih, 2001).
  void expand(GridLabeling& labeling);

  /// With two labels. If every edge is submodular, the labeling becomes the best there is, and this
  /// returns the lower bound that the cut proves.
  std::optional<double> cut_binary(GridLabeling& labeling);

 private:
  struct Offer {
    std::int32_t pixel;
    std::int32_t label;
  };
  struct Outcome {
    /// How far above the best choice the cut's can lie.
    double error = 0;
    bool exact = false;
  };

  /// Each pixel keeps its label or takes the one offered. The offers are in the order of the
  /// pixels.
  Outcome choose(GridLabeling& labeling, std::span<const Offer> offers);
  bool build_node(const GridLabeling& labeling, std::span<const Offer> offers, int index);

  const EngineSetup& setup_;
  const GridProblem& model_;
  std::size_t most_nodes_;
  Progress progress_;
  /// Capacities in one unit of energy.
  double units_;
  /// For each pixel, its place among the present offers.
  Buffer<std::int32_t> node_of_;
  Buffer<CutNode> nodes_;
};

}  // namespace normprod::grid
