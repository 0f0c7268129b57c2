#include "grid/engine/memory.h"

#include <normprod/core/errors.h>

#include <algorithm>
#include <cmath>

#include "grid/engine/engine.h"

namespace normprod {
namespace grid {
namespace {

Precision narrower(Precision precision) { return Precision{static_cast<int>(precision) - 1}; }

/// The most that a run allocates, up to this precision.
std::size_t bytes_at(Precision precision, const GridProblem& model, const SolveOptions& options,
                     const GridOptions& grid_options) {
  const double lane_bytes = 2 << static_cast<int>(precision);
  const int side = tile_side(precision);
  const auto padded = [&](int size) { return std::ceil(1.0 * size / side) * side; };
  const double pixels = padded(model.width) * padded(model.height);
  const double depth = model.labels + 3;  // Covers the padding of tiles and of messages.

  // Costs, potentials and what a pass carries; then messages or averages; then, while the precision
  // is raised, the dual state.
  const bool splits = effective_entropy(model, options) == Entropy::trw;
  const int averages = options.max_iterations == 1 ? 0 : 1;
  const double volumes = 3 + (splits ? averages : 2) +
                         (precision > grid_options.narrowest ? sizeof(float) / lane_bytes : 0);
  // As if each strip had a thread: callers plan tiles by this, and must get the same on any machine
  // size.
  const double workspaces = pixels + padded(std::max(model.width, model.height)) * (side + 16);
  constexpr double planes = 16;
  const double outputs = sizeof(float) * (6 + (grid_options.beliefs ? model.labels : 0));
  constexpr double page_rounding = 16 << 20;
  const double lanes = (pixels * volumes + workspaces) * depth + pixels * planes;
  const auto bytes = static_cast<std::size_t>(
      std::min(lanes * lane_bytes + pixels * outputs + page_rounding, 1e19));
  if (precision <= grid_options.narrowest) return bytes;
  // Narrower lanes pad a small grid more.
  return std::max(bytes, bytes_at(narrower(precision), model, options, grid_options));
}

Precision allowed(Precision precision, const GridOptions& options) {
  return std::min(std::max(precision, options.narrowest), options.widest);
}

}  // namespace

Entropy effective_entropy(const GridProblem& model, const SolveOptions& options) {
  const Entropy entropy = options.entropy.value_or(Entropy::trw);
  const bool chain = std::min(model.width, model.height) == 1;
  return entropy == Entropy::trw && chain ? Entropy::bethe : entropy;
}

Precision affordable_precision(const GridProblem& model, const SolveOptions& options,
                               const GridOptions& grid_options) {
  const Precision most = grid_options.rough ? grid_options.narrowest : grid_options.widest;
  const Precision least =
      allowed(options.epsilon > 0 ? Precision::float32 : Precision::int16, grid_options);
  for (Precision precision = most;; precision = narrower(precision)) {
    const std::size_t bytes = bytes_at(precision, model, options, grid_options);
    const std::size_t limit = grid_options.memory_limit.value_or(bytes);
    if (bytes <= limit) return precision;
    if (precision <= least) throw NotEnoughMemory(bytes, limit);
  }
}

}  // namespace grid

std::size_t solve_memory_bytes(const GridProblem& problem, const SolveOptions& options,
                               const GridOptions& grid_options) {
  // Beliefs, the last digits of the gap, and parabolas across distant labels outgrow 16 bits.
  const bool fine = options.epsilon > 0 || options.relative_gap < SolveOptions{}.relative_gap ||
                    problem.smoothness.penalty == Penalty::quadratic;
  return grid::bytes_at(grid::allowed(fine ? Precision::float32 : Precision::int16, grid_options),
                        problem, options, grid_options);
}

}  // namespace normprod
