#include "denoise/textbook/labelled_grid.h"

namespace normprod::denoising {
namespace {

std::size_t solver_bytes(cv::Size tile, const DenoiseModel& model, const GridOptions& outputs) {
  return solve_memory_bytes({tile.width, tile.height, model.labels},
                            {.epsilon = 1, .entropy = Entropy::bethe}, outputs);
}

}  // namespace

DenoiseModel with_options(DenoiseModel defaults, const DenoiseOptions& options) {
  const Smoothness usual = defaults.smoothness;
  Smoothness chosen = usual;
  chosen.penalty = options.penalty.value_or(usual.penalty);
  if (chosen.penalty != usual.penalty) {
    const int typical_distance = defaults.labels / 3 + 1;
    if (chosen.penalty == Penalty::quadratic) chosen.truncation *= usual.truncation;
    chosen.weight *= usual.cost(typical_distance) / chosen.cost(typical_distance);
  }
  defaults.smoothness = {chosen.penalty, options.weight.value_or(chosen.weight),
                         options.truncation.value_or(chosen.truncation)};
  defaults.update = options.update.value_or(defaults.update);
  return defaults;
}

std::size_t grid_bytes(cv::Size tile, const DenoiseModel& model, const GridOptions& outputs) {
  return sizeof(float) * tile.width * tile.height * model.labels +
         solver_bytes(tile, model, outputs);
}

GridOptions grid_options_for(cv::Size tile, const DenoiseModel& model, const GridOptions& outputs) {
  return {.update = model.update, .memory_limit = solver_bytes(tile, model, outputs)};
}

}  // namespace normprod::denoising
