#pragma once

#include "stereo/solve/view_model.h"

#include <normprod/vision/stereo.h>

namespace normprod::stereo {

struct MemoryBudget {
  std::size_t max_memory = default_max_memory;
  /// What is held apart from the band being worked on.
  std::size_t fixed_bytes = 0;

  /// As few bands of rows as fit. Throws NotEnoughMemory if even the least does not.
  std::vector<Tile> bands(cv::Size size, int overlap,
                          const std::function<std::size_t(cv::Size)>& bytes) const {
    return plan_tiles(size, {{0, overlap}, true, max_memory, fixed_bytes, bytes});
  }
};

std::vector<Tile> plan_bands(const GridProblem& shape, const SolveOptions& options,
                             MemoryBudget budget);

/// Builds and solves a view's model, in overlapping bands. Bands that an interruption leaves out
/// keep the model's first estimate. The description is left empty. If `dual` is not null, a model
/// of one band starts from it, and if it is slow leaves its own end in it.
StereoSolution solve_in_bands(const ViewModel& view, const SolveOptions& options,
                              GridOptions grid_options, MemoryBudget budget,
                              const Progress& progress = {}, DualState* dual = nullptr);

}  // namespace normprod::stereo
