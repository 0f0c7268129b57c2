#pragma once

#include <normprod/solver/grid_solver.h>

#include <optional>

#include "monitor.h"

namespace normprod::grid {

/// True for many labels with parabolas for costs and for smoothness. Messages are dearest there,
/// and yet a few labels around the real-valued optimum decide everything.
bool suits_windows(const GridMrf& model, const GridOptions& options, Entropy entropy);

/// ε = 0: solves narrow windows of labels, and proves its bounds on the whole model. Gives no stop
/// reason if ever wider windows fail to close the gap.
std::optional<StopReason> search_windows(const GridMrf& model, const GridOptions& options,
                                         Monitor& monitor, GridSolution& best);

}  // namespace normprod::grid
