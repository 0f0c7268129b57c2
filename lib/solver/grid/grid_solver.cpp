#include <normprod/solver/grid_solver.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "grid/belief_search.h"
#include "grid/labeling_search.h"
#include "grid/window_search.h"

namespace normprod {
namespace {

/// A single row or column is one tree, whose `trw` numbers are Bethe's.
Entropy effective_entropy(int width, int height, const SolveOptions& options) {
  const Entropy entropy = options.entropy.value_or(Entropy::trw);
  return entropy == Entropy::trw && std::min(width, height) == 1 ? Entropy::bethe : entropy;
}

void validate(const SolveOptions& options, const GridOptions& grid_options) {
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw std::invalid_argument(message);
  };
  validate(options);
  require(options.entropy != Entropy::convex_bethe,
          "the entropy convex-bethe is for general graphs; on a grid use trw, which has the same "
          "numbers away from the border");
  require(options.epsilon > 0 || !(grid_options.beliefs || grid_options.moments),
          "beliefs need an epsilon above 0");
  require(grid_options.narrowest <= grid_options.widest,
          "the narrowest precision must not be wider than the widest");
}

}  // namespace

GridSolution solve(const GridMrf& model, const SolveOptions& options,
                   const GridOptions& grid_options) {
  validate(options, grid_options);
  validate(model);
  const Entropy entropy = effective_entropy(model.width, model.height, options);
  if (options.epsilon > 0) return grid::search_beliefs(model, options, grid_options, entropy);

  Monitor monitor(options, Goal::labeling);
  GridSolution best;
  std::optional<StopReason> stop;
  if (grid::suits_windows(model, grid_options, entropy)) {
    stop = grid::search_windows(model, grid_options, monitor, best);
  }
  if (!stop) stop = grid::LabelingSearch(model, grid_options, entropy, monitor, best).run();
  best.summary = monitor.finish(*stop);
  return best;
}

std::size_t solve_memory_bytes(int width, int height, int labels, const SolveOptions& options,
                               const GridOptions& grid_options) {
  const Precision precision = grid_options.widest;
  const double lane_bytes = 2 << static_cast<int>(precision);
  const int side = grid::tile_side(precision);
  const auto padded = [&](int size) { return std::ceil(1.0 * size / side) * side; };
  const double pixels = padded(width) * padded(height);
  const double depth = labels + 3;  // Covers the padding of tiles and of messages.

  // Costs, potentials and what a pass carries; then messages or averages; then, while the lanes
  // widen, the split that goes from the old to the new.
  const bool splits = effective_entropy(width, height, options) == Entropy::trw;
  const int averages = options.max_iterations == 1 ? 0 : 1;
  const double volumes = 3 + (splits ? averages : 2) +
                         (precision > grid_options.narrowest ? sizeof(float) / lane_bytes : 0);
  // As if each strip had a thread: callers plan tiles by this, and must get the same on any machine
  // size.
  const double workspaces = pixels + padded(std::max(width, height)) * (side + 16);
  constexpr double planes = 16;
  const double outputs = sizeof(float) * (6 + (grid_options.beliefs ? labels : 0));
  constexpr double page_rounding = 16 << 20;
  const double lanes = (pixels * volumes + workspaces) * depth + pixels * planes;
  return static_cast<std::size_t>(
      std::min(lanes * lane_bytes + pixels * outputs + page_rounding, 1e19));
}

std::string_view instruction_set() { return grid::instruction_set(); }

}  // namespace normprod
