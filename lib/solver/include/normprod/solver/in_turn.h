#pragma once

#include <normprod/core/progress.h>
#include <normprod/solver/options.h>
#include <normprod/solver/summary.h>

#include <functional>
#include <span>

namespace normprod {

/// The figures of independent models, as those of the one model that is their sum.
struct JointSummary {
  Summary summary;
  /// How many were solved, and how many there are. They differ only after an interruption.
  int solved = 0;
  int models = 0;
};

/// Energies, bounds and times add up; iterations and the residual are the largest; the stop reason
/// is the least conclusive. The trace is the sum's, as if the models had been solved in step.
Summary sum_of(std::span<const Summary> summaries);

/// Solves one of several models with the options that it is handed.
using SolveOne = std::function<Summary(int index, const SolveOptions& options)>;

/// Solves `count` models (tiles, channels) one after another, each on every thread. They share the
/// time limit, and their iterations drive `progress`. After an interruption no further model is
/// begun, so fill the output with a first estimate beforehand. The first is always solved.
JointSummary solve_in_turn(int count, const SolveOptions& options, const Progress& progress,
                           const SolveOne& solve_one);

}  // namespace normprod
