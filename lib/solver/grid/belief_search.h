#pragma once

#include <normprod/solver/grid_solver.h>

namespace normprod::grid {

/// ε > 0: iterates until the marginals agree.
GridSolution search_beliefs(const GridMrf& model, const SolveOptions& options,
                            const GridOptions& grid_options, Entropy entropy);

}  // namespace normprod::grid
