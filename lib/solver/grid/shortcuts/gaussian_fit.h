#pragma once

#include <normprod/model/grid_mrf.h>

namespace normprod::grid {

/// The optimum of a model with real labels, parabolas for costs and untruncated quadratic
/// smoothness. Both are height × width.
struct GaussianOptimum {
  /// Rounded, and within the model's range.
  GridLabeling labels;
  /// The optimal split gives the columns half of the costs, plus this for each step up in the
  /// label.
  Buffer<double> tilts;
};

/// Approximate: it only says where to look. `typical_weight` must be positive.
GaussianOptimum solve_gaussian_fit(const GridProblem& model, double typical_weight);

}  // namespace normprod::grid
