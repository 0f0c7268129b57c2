#pragma once

#include <normprod/solver/grid_solver.h>

#include <optional>

#include "grid/engine/engine.h"
#include "grid/search/gaussian_fit.h"
#include "grid/tuning.h"
#include "monitor.h"

namespace normprod::grid {

/// True for many labels with parabolas for costs and for smoothness. Messages are dearest there,
/// and yet a few labels around the real-valued optimum decide everything.
bool suits_windows(const GridProblem& model, const GridOptions& options, Entropy entropy);

/// ε = 0: solves narrow windows of labels, and proves its bounds on the whole model.
class WindowSearch {
 public:
  WindowSearch(const GridProblem& model, const GridOptions& options);

  /// Goes on from where it stopped. Gives no stop reason if ever wider windows fail to close the
  /// gap. `best` receives each labeling that is the best that the monitor has seen.
  std::optional<StopReason> run(Monitor& monitor, GridSolution& best);

  /// Of the present windows.
  DualState dual_state() { return solver_ ? solver_->dual_state() : DualState{}; }

 private:
  void open_windows(const GridLabeling& centres);
  void prove_bounds(Monitor& monitor, const GridLabeling& labeling, double tolerance);

  EngineSetup whole_;
  GaussianOptimum start_;
  /// Each round asks wider windows for a smaller gap, so that misplaced ones waste little.
  int labels_ = tuning.windows.first_labels;
  double gap_ = tuning.windows.first_gap;
  Numbers costs_;
  GridLabeling offsets_;
  std::optional<GridSolver> solver_;
};

}  // namespace normprod::grid
