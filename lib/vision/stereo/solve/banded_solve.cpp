#include "stereo/solve/banded_solve.h"

#include <algorithm>

namespace normprod::stereo {
namespace {

/// Rows of nodes. Messages hardly reach further within a few iterations.
constexpr int overlap = 16;

std::size_t model_bytes(cv::Size nodes, int labels) {
  const std::size_t beside_costs = 16;  // Edge weights, offsets and what they are made from.
  return nodes.area() * (labels + beside_costs);
}

std::size_t band_bytes(cv::Size nodes, const ModelShape& shape, const SolveOptions& options) {
  const GridProblem band{nodes.width, nodes.height, shape.labels, {}, shape.smoothness};
  return model_bytes(nodes, shape.labels) + solve_memory_bytes(band, options);
}

cv::Mat1f first_estimate(const Matching& matching, cv::Size nodes) {
  const Estimate& guide = matching.own_guide;
  if (guide.empty()) return cv::Mat1f(nodes, static_cast<float>(matching.range.min));
  return enlarged(guide.disparity, guide.stride / matching.stride, nodes).clone();
}

}  // namespace

std::vector<Tile> plan_bands(cv::Size nodes, const ModelShape& shape, const SolveOptions& options,
                             MemoryBudget budget) {
  const auto bytes = [&](cv::Size size) { return band_bytes(size, shape, options); };
  return plan_tiles(nodes, {.overlap = {0, overlap},
                            .whole_rows = true,
                            .max_memory = budget.max_memory,
                            .fixed_bytes = budget.fixed_bytes,
                            .area_bytes = bytes});
}

StereoSolution solve_in_bands(const Matching& matching, const ModelShape& shape,
                              const SolveOptions& options, GridOptions grid_options,
                              MemoryBudget budget, const Progress& progress) {
  const cv::Size nodes = matching.own.at(matching.stride).size();
  if (!matching.own_guide.empty() && progress.stopped()) {
    // The guide is the best result so far. One thin band still gives the report its figures.
    const std::size_t thin = band_bytes({nodes.width, 8 * overlap}, shape, options);
    budget.max_memory = std::min(budget.max_memory, budget.fixed_bytes + thin);
  }
  const std::vector<Tile> bands = plan_bands(nodes, shape, options, budget);
  StereoSolution result;
  if (bands.size() > 1) result.disparity = first_estimate(matching, nodes);
  if (grid_options.margin) result.margin = cv::Mat1f::zeros(nodes);

  const auto solve_band = [&](int index, const SolveOptions& band_options) {
    const Tile& band = bands[index];
    const GridMrf model = matching_model(matching, shape, {band.area.y, band.area.br().y});
    grid_options.memory_limit =
        budget.max_memory - budget.fixed_bytes - model_bytes(band.area.size(), shape.labels);
    GridSolution solution = solve(model, band_options, grid_options);
    const cv::Mat1f disparity = disparities_of(matching, model, solution);
    if (bands.size() == 1) {
      result.disparity = disparity;
    } else {
      disparity(band.core_in_area()).copyTo(result.disparity(band.core));
    }
    if (grid_options.margin) {
      const cv::Mat1f margin(model.height, model.width, solution.margin.data());
      margin(band.core_in_area()).copyTo(result.margin(band.core));
    }
    return solution.summary;
  };
  result.joint = solve_in_turn(static_cast<int>(bands.size()), options, progress, solve_band);
  result.whole = result.joint.solved == result.joint.models || !matching.own_guide.empty();
  return result;
}

}  // namespace normprod::stereo
