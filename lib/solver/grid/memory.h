#pragma once

#include <normprod/solver/grid_solver.h>

namespace normprod::grid {

/// True if the memory limit allows the whole model at some precision.
bool fits(const GridProblem& model, const SolveOptions& options, const GridOptions& grid_options);

/// The highest precision that the options and their memory limit allow. Throws NotEnoughMemory.
Precision affordable_precision(const GridProblem& model, const SolveOptions& options,
                               const GridOptions& grid_options);

/// What the memory limit leaves beside an engine at `grid_options.widest`.
std::size_t spare_bytes(const GridProblem& model, const SolveOptions& options,
                        const GridOptions& grid_options);

}  // namespace normprod::grid
