#pragma once

#include <normprod/solver/grid_solver.h>

#include <optional>

#include "grid/engine/engine.h"
#include "grid/shortcuts/gaussian_fit.h"
#include "grid/shortcuts/relaxation.h"
#include "grid/tuning.h"

namespace normprod::grid {

/// True for many labels with convex costs and quadratic smoothness. Messages are dearest there,
/// and yet a few labels around the real-valued optimum decide everything.
bool suits_windows(const GridProblem& model, const GridOptions& options, Entropy entropy);

/// ε = 0: solves narrow windows of labels, and proves its bounds on the whole model.
class WindowSearch final : public Relaxation {
 public:
  explicit WindowSearch(const EngineSetup& whole);

  std::optional<StopReason> run(Monitor& monitor, GridSolution& best) override;
  DualState dual_state() override { return solver_ ? solver_->dual_state() : DualState{}; }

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
