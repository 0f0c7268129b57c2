#pragma once

#include "settings.h"

#include <normprod/io/output_files.h>
#include <normprod/render/picture.h>
#include <normprod/render/report.h>
#include <normprod/solver/options.h>
#include <normprod/vision/progress.h>

#include <functional>
#include <memory>
#include <vector>

namespace normprod::app {

/// What one solve gives. The functions may refer to their job, which outlives them.
struct Result {
  /// The job fills in what only it knows: summary, model, findings, errors, warnings, and the
  /// settings that it chose or found. The entropy, the user's settings and times are added for it.
  Report report;
  /// Adds the files that the settings name, apart from reports.
  std::function<void(OutputFiles&)> write;
  /// Called only if `Settings::wants_pictures`. Unset where there is nothing to draw.
  std::function<Pictures()> pictures;
};

/// One problem, which single runs, comparisons and batches all drive in the same three steps.
/// 1. The constructor reads the inputs, and refuses an output format that cannot hold the result.
/// 2. `prepare` does the work that does not depend on ε or the entropy, once.
/// 3. `solve` solves and finishes, once or several times.
class Job {
 public:
  virtual ~Job() = default;

  virtual void prepare(const Progress& /*progress*/) {}

  /// About how much of a default run's time `prepare` takes, for the progress bar.
  virtual double preparation_share() const { return 0.5; }

  /// The options where the user gives none. Asked after `prepare`.
  virtual SolveOptions defaults() const = 0;

  /// The ε that `compare` tries by default: from 0 to where the result has melted.
  virtual std::vector<double> epsilon_ladder() const { return {0, 0.1, 1, 10}; }

  /// `solve_in_turn` ties the solver to `progress`, and so to the bar and to Ctrl-C.
  virtual Result solve(const SolveOptions& options, const Progress& progress) = 0;
};

/// Suits beliefs that are written as float32.
constexpr double grid_residual = 1e-4;

}  // namespace normprod::app
