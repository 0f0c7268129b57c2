#pragma once

#include "graph/messages/message_passing.h"

#include <span>
#include <vector>

namespace normprod::graph {

/// Each region's probabilities under the current messages, and what follows from them.
class Beliefs {
 public:
  /// `messages` must outlive this.
  explicit Beliefs(const MessagePassing& messages);

  /// Reads the messages again. Needs ε > 0, and a finite entry in each term.
  void update(double epsilon);

  std::span<const double> of(int region) const {
    return messages_.graph().regions().part(std::span(probabilities_), region);
  }

  /// The largest difference between two marginals of one region.
  double residual() const;
  /// θ·b.
  double expected_energy() const;
  /// θ·b − ε H̃(b), plus the messages' price for what disagreement is left. That makes its error
  /// second order in the residual.
  double free_energy(double epsilon) const;
  /// θ·b − ε H̃(b) after repairing the beliefs so that they agree exactly. It is at least the least
  /// free energy, and at ε = 0 the LP optimum. Infinite if the repair lands on a forbidden entry,
  /// or the graph has more than two levels.
  double upper_bound(double epsilon) const;

 private:
  double repaired_free_energy(int region, double temperature, Scratch& scratch) const;

  const MessagePassing& messages_;
  std::vector<double> probabilities_;
};

}  // namespace normprod::graph
