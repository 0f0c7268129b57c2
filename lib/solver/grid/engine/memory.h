#pragma once

#include <normprod/solver/grid_solver.h>

namespace normprod::grid {

/// A single row or column is one tree, whose `trw` numbers are Bethe's.
Entropy effective_entropy(const GridProblem& model, const SolveOptions& options);

/// The highest precision that the options and their memory limit allow. Throws NotEnoughMemory.
Precision affordable_precision(const GridProblem& model, const SolveOptions& options,
                               const GridOptions& grid_options);

}  // namespace normprod::grid
