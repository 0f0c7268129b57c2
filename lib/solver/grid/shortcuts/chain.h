#pragma once

#include "grid/engine/engine.h"
#include "monitor.h"

namespace normprod::grid {

/// True for a single row or column, on which `trw` and `bethe` are one, and exact.
bool is_exact_chain(const GridProblem& model, Entropy entropy);

/// Viterbi's algorithm, or at ε > 0 forward-backward. Finishes the monitor after one iteration.
GridSolution solve_chain(const EngineSetup& setup, Monitor& monitor);

}  // namespace normprod::grid
