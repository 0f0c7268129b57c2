#pragma once

#include "grid/moves/moves.h"
#include "grid/search/adaptive_engine.h"
#include "monitor.h"

namespace normprod::grid {

/// The primal side of a search: turns the labels that the engine has taken into labelings, improves
/// them, and keeps the best.
class Decoder {
 public:
  /// The references must outlive this.
  Decoder(AdaptiveEngine& engine, Monitor& monitor, GridSolution& best);

  /// Polishes the labels last taken: with `hurried` only once.
  void decode(bool hurried);

  /// Improves that decoding, and with it the best labeling, by minimum cuts. The engine must have
  /// taken its rivals.
  void settle_doubts();

  /// Solves a model of two labels outright, if it is submodular and the cut fits the memory.
  void cut_binary();

  /// Cycles of α-expansion on the best labeling, while they gain.
  void expand();

  /// These two are of the last decoding, over all edges without their weights.
  double total_penalty() const;
  int longest_jump() const;

 private:
  bool offer(GridLabeling& labeling);
  bool finished() { return monitor_.gap_reached() || monitor_.stop_requested(); }
  Moves& moves();
  template <class Visit>
  void for_each_jump(const Visit& visit) const;

  const GridProblem& model_;
  AdaptiveEngine& engine_;
  Monitor& monitor_;
  GridSolution& best_;
  /// Empty if the last decoding is the best.
  GridLabeling latest_;
  std::optional<Moves> moves_;
};

}  // namespace normprod::grid
