#pragma once

#include <normprod/solver/grid_solver.h>
#include <normprod/vision/denoise.h>

// What the two models with discrete labels share.

namespace normprod::denoising {

/// `defaults`, with what the options say. Another penalty gets a weight and a truncation that make
/// it about as strong.
DenoiseModel with_options(DenoiseModel defaults, const DenoiseOptions& options);

/// For a tile's costs and its solver, at the dearest ε and entropy: tiles are cut before those are
/// known. `outputs` is the most that is asked of the solver.
std::size_t grid_bytes(cv::Size tile, const DenoiseModel& model, const GridOptions& outputs);

/// The options that solve a tile within that, with no outputs yet.
GridOptions grid_options_for(cv::Size tile, const DenoiseModel& model, const GridOptions& outputs);

}  // namespace normprod::denoising
