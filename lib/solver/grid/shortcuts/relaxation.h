#pragma once

#include <normprod/solver/grid_solver.h>

#include <optional>

#include "monitor.h"

namespace normprod::grid {

/// A cheaper problem that stands in for the whole one at ε = 0, and has a solver of its own.
/// Energies and bounds are still the whole problem's.
class Relaxation {
 public:
  virtual ~Relaxation() = default;

  /// Goes on from where it stopped. Gives no stop reason if the gap needs the whole problem. `best`
  /// receives each labeling that is the best that the monitor has seen.
  virtual std::optional<StopReason> run(Monitor& monitor, GridSolution& best) = 0;

  /// For the whole problem's pixels.
  virtual DualState dual_state() = 0;

 protected:
  /// For a run of the inner solver: its iterations are the monitor's, whose verdict goes to `stop`.
  static SolveOptions nested_in(Monitor& monitor, std::optional<StopReason>& stop) {
    return {.full_trace = monitor.options().full_trace, .keep_going = [&](const TracePoint& point) {
              monitor.add_to_trace(point.energy, monitor.summary().lower_bound);
              stop = monitor.end_iteration(point.epsilon);
              return !stop;
            }};
  }
};

}  // namespace normprod::grid
