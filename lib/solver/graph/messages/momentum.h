#pragma once

#include "graph/messages/message_passing.h"

#include <vector>

namespace normprod::graph {

/// Nesterov's extrapolation, with a run of sweeps as its step. At low temperature messages creep
/// one way for thousands of sweeps, and this gets there in about the square root of that. It starts
/// afresh whenever the sweeps push back (O'Donoghue and Candès, 2015).
class Momentum {
 public:
  /// Call between runs of sweeps that are alike.
  void extrapolate(MessagePassing& messages);
  void reset() { streak_ = -1; }

 private:
  /// The state after the last run of sweeps, and how far it was then moved.
  std::vector<double> previous_;
  std::vector<double> leap_;
  int streak_ = -1;
};

}  // namespace normprod::graph
