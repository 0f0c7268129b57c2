#pragma once

#include "stereo/cost/matching_model.h"

#include <normprod/vision/stereo.h>

namespace normprod::stereo {

struct MemoryBudget {
  std::size_t max_memory = default_max_memory;
  /// What is held apart from the model being solved.
  std::size_t fixed_bytes = 0;
};

/// Throws NotEnoughMemory if even the least band does not fit.
std::vector<Tile> plan_bands(cv::Size nodes, const ModelShape& shape, const SolveOptions& options,
                             MemoryBudget budget);

/// Builds and solves a view's model, in as few overlapping bands of rows as fit the budget. Bands
/// that an interruption leaves out keep the guide's disparities. The description is left empty.
StereoSolution solve_in_bands(const Matching& matching, const ModelShape& shape,
                              const SolveOptions& options, GridOptions grid_options,
                              MemoryBudget budget, const Progress& progress);

}  // namespace normprod::stereo
