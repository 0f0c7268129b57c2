#pragma once

#include <normprod/solver/grid_solver.h>

namespace normprod::grid {

/// ε = 0: raises the bound and lowers the energy until they meet.
GridSolution search_labeling(const GridMrf& model, const SolveOptions& options,
                             const GridOptions& grid_options, Entropy entropy);

/// ε > 0: iterates until the marginals agree.
GridSolution search_beliefs(const GridMrf& model, const SolveOptions& options,
                            const GridOptions& grid_options, Entropy entropy);

}  // namespace normprod::grid
