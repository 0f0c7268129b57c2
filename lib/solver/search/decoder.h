#pragma once

#include "search/ascent.h"

namespace normprod::search {

/// The primal side of a search: turns the labels that the ascent has taken into labelings, improves
/// them, and keeps the best.
class Decoder {
 public:
  /// The references must outlive this.
  Decoder(Ascent& ascent, Monitor& monitor, GridSolution& best);

  /// Polishes the labels last taken: with `hurried` only once.
  void decode(bool hurried);

  /// Improves that decoding, and with it the best labeling, by minimum cuts. The ascent must have
  /// taken its rivals.
  void settle_doubts();

  /// Solves a model of two labels outright, if it is submodular and the cut fits the memory.
  void cut_binary();

  /// Cycles of α-expansion on the best labeling, while they gain.
  void expand();

  const GridLabeling& latest() const { return latest_.empty() ? best_.labeling : latest_; }

 private:
  bool offer(GridLabeling& labeling);
  bool is_best(double energy);
  bool finished() { return monitor_.gap_reached() || monitor_.stop_requested(); }
  Moves& moves();

  const Ascent::Traits traits_;
  Ascent& ascent_;
  Monitor& monitor_;
  GridSolution& best_;
  /// Empty if the last decoding is the best.
  GridLabeling latest_;
  std::unique_ptr<Moves> moves_;
};

}  // namespace normprod::search
