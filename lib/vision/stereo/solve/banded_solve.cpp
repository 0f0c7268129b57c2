#include "stereo/solve/banded_solve.h"

#include <algorithm>

namespace normprod::stereo {
namespace {

/// Rows of nodes. Messages hardly reach further within a few iterations.
constexpr int overlap = 16;
/// In iterations: what it costs to hand a dual state on.
constexpr int warm_start_price = 4;

std::size_t model_bytes(cv::Size nodes, int labels) {
  const std::size_t beside_costs = 16;  // Edge weights, offsets and what they are made from.
  return nodes.area() * (labels + beside_costs);
}

std::size_t band_bytes(cv::Size nodes, GridProblem shape, const SolveOptions& options) {
  shape.height = nodes.height;
  return model_bytes(nodes, shape.labels) + solve_memory_bytes(shape, options);
}

}  // namespace

std::vector<Tile> plan_bands(const GridProblem& shape, const SolveOptions& options,
                             MemoryBudget budget) {
  return budget.bands({shape.width, shape.height}, overlap,
                      [&](cv::Size size) { return band_bytes(size, shape, options); });
}

StereoSolution solve_in_bands(const ViewModel& view, const SolveOptions& options,
                              GridOptions grid_options, MemoryBudget budget,
                              const Progress& progress, DualState* dual) {
  const GridProblem shape = view.shape();
  const cv::Size nodes(shape.width, shape.height);
  const cv::Mat1f estimate = view.first_estimate();
  if (!estimate.empty() && progress.stopped()) {
    // That is the best result so far. One thin band still gives the report its figures.
    const std::size_t thin = band_bytes({nodes.width, 8 * overlap}, shape, options);
    budget.max_memory = std::min(budget.max_memory, budget.fixed_bytes + thin);
  }
  const std::vector<Tile> bands = plan_bands(shape, options, budget);
  StereoSolution result;
  if (bands.size() > 1)
    result.disparity = estimate.empty() ? cv::Mat1f(nodes, 0.0F) : estimate.clone();
  if (grid_options.margin) result.margin = cv::Mat1f::zeros(nodes);

  const auto solve_band = [&](int index, const SolveOptions& band_options) {
    const Tile& band = bands[index];
    const GridMrf model = view.of_rows({band.area.y, band.area.br().y});
    grid_options.memory_limit =
        budget.max_memory - budget.fixed_bytes - model_bytes(band.area.size(), shape.labels);
    GridSolver solver(model, grid_options);
    const bool carries = dual != nullptr && bands.size() == 1;
    if (carries && dual->shares.size() == model.pixels() * dual->labels)
      solver.warm_start(std::move(*dual));
    const GridSolution& solution = solver.run(band_options);
    if (carries)
      *dual = solution.summary.iterations > warm_start_price ? solver.dual_state() : DualState{};
    const cv::Mat1f disparity = view.disparities(model, solution, band.area.y);
    if (bands.size() == 1) {
      result.disparity = disparity;
    } else {
      disparity(band.core_in_area()).copyTo(result.disparity(band.core));
    }
    if (grid_options.margin) {
      const cv::Mat margin =
          cv::Mat(model.height, model.width, CV_32F, const_cast<float*>(solution.margin.data()));
      margin(band.core_in_area()).copyTo(result.margin(band.core));
    }
    return solution.summary;
  };
  result.joint = solve_in_turn(static_cast<int>(bands.size()), options, progress, solve_band);
  result.whole = result.joint.solved == result.joint.models || !estimate.empty();
  return result;
}

}  // namespace normprod::stereo
