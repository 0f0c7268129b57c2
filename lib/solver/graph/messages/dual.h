#pragma once

#include "graph/messages/message_passing.h"

#include <vector>

namespace normprod::graph {

/// The dual of a convex problem,
///
///     Σ_r softmin_{ε c_r} (θ̃_r + Σ_{r→p} softmin_{ε c_rp} of −κ over x_p \ x_r).
///
/// For any messages it is below the least free energy, and at ε = 0 below the LP optimum. Messages
/// of the short form have no κ: each link then takes the share c_rp / c̄_p of θ̃_p in its place,
/// which loses nothing once they have converged.
class Dual {
 public:
  /// `messages` run on `numbers` or on their short form. With numbers that are not convex, only the
  /// value at ε = 0 means anything. Both must outlive this.
  Dual(const MessagePassing& messages, const CountingNumbers& numbers);

  /// Rounded down, provided that the messages have just been refreshed.
  double at(double epsilon) const;

 private:
  struct Worker {
    Scratch table;
    Scratch kernel;
  };

  double share(double number, int region) const;
  double region_value(int region, double epsilon, Scratch& scratch) const;
  void add_conditional(int link, double epsilon, std::span<double> sum, double* marginal) const;

  const MessagePassing& messages_;
  const CountingNumbers& numbers_;
  bool short_form_;
  mutable tbb::enumerable_thread_specific<Worker> workers_;
};

}  // namespace normprod::graph
