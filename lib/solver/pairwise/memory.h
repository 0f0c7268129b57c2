#pragma once

#include <normprod/solver/grid_solver.h>
#include <normprod/solver/pairwise_solver.h>

namespace normprod::pairwise {

/// The most that a run allocates up to this precision, apart from its minimum cuts.
std::size_t bytes_at(Precision precision, const PairwiseProblem& problem,
                     const SolveOptions& options);

}  // namespace normprod::pairwise
