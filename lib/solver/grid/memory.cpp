#include "grid/memory.h"

#include <normprod/core/errors.h>

#include <algorithm>
#include <cmath>

#include "grid/shortcuts/chain.h"
#include "grid/shortcuts/folded_search.h"

namespace normprod {
namespace grid {
namespace {

Precision narrower(Precision precision) { return Precision{static_cast<int>(precision) - 1}; }

/// The most that a run allocates, up to this precision.
std::size_t bytes_at(Precision precision, const GridProblem& model, const SolveOptions& options,
                     const GridOptions& grid_options) {
  const Entropy entropy = options.entropy.value_or(Entropy::trw);
  constexpr double page_rounding = 16 << 20;
  if (is_exact_chain(model, entropy)) {
    const double label_bytes = sizeof(double) + (grid_options.beliefs ? sizeof(float) : 0);
    return static_cast<std::size_t>(model.pixels() * (model.labels * label_bytes + 16) +
                                    page_rounding);
  }
  const double lane_bytes = 2 << static_cast<int>(precision);
  const int side = tile_side(precision);
  const auto padded = [&](int size) { return std::ceil(1.0 * size / side) * side; };
  const double pixels = padded(model.width) * padded(model.height);
  const double depth = model.labels + 3;  // Covers the padding of tiles and of messages.

  // Costs, potentials and what a pass carries; then messages or averages; then, while the precision
  // is raised, the dual state.
  const bool splits = entropy == Entropy::trw;
  const int averages = options.max_iterations == 1 ? 0 : 1;
  const double volumes = 3 + (splits ? averages : 2) +
                         (precision > grid_options.narrowest ? sizeof(float) / lane_bytes : 0);
  // As if each strip had a thread: callers plan tiles by this, and must get the same on any machine
  // size.
  const double workspaces = pixels + padded(std::max(model.width, model.height)) * (side + 16);
  constexpr double planes = 20;
  // The certificate reads the beliefs, the dual state, and under `uniform` the messages.
  const int exported = options.epsilon == 0 ? 0 : entropy == Entropy::uniform ? 4 : 2;
  const double outputs = sizeof(float) * (6 + exported * model.labels);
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

Precision least_precision(const SolveOptions& options, const GridOptions& grid_options) {
  return allowed(options.epsilon > 0 ? Precision::float32 : Precision::int16, grid_options);
}

}  // namespace

std::size_t spare_bytes(const GridProblem& model, const SolveOptions& options,
                        const GridOptions& grid_options) {
  const std::size_t limit = grid_options.memory_limit.value_or(SIZE_MAX);
  return limit - std::min(limit, bytes_at(grid_options.widest, model, options, grid_options));
}

bool fits(const GridProblem& model, const SolveOptions& options, const GridOptions& grid_options) {
  return bytes_at(least_precision(options, grid_options), model, options, grid_options) <=
         grid_options.memory_limit.value_or(SIZE_MAX);
}

Precision affordable_precision(const GridProblem& model, const SolveOptions& options,
                               const GridOptions& grid_options) {
  const std::size_t limit = grid_options.memory_limit.value_or(SIZE_MAX);
  const auto bytes = [&](Precision precision) {
    return bytes_at(precision, model, options, grid_options);
  };
  const Precision least = least_precision(options, grid_options);
  if (bytes(least) > limit) throw NotEnoughMemory(bytes(least), limit);
  Precision precision = grid_options.widest;
  while (bytes(precision) > limit) precision = narrower(precision);
  return precision;
}

}  // namespace grid

std::size_t solve_memory_bytes(const GridProblem& problem, const SolveOptions& options,
                               const GridOptions& grid_options) {
  if (const int pieces = grid::FoldedSearch::pieces_for(problem, options); pieces > 1) {
    const std::size_t copy =
        bytes_of(problem.costs) + std::max(bytes_of(problem.edge_weights), 2 * problem.pixels());
    return copy +
           solve_memory_bytes(grid::FoldedSearch::shape_of(problem, pieces), options, grid_options);
  }
  // Beliefs, the last digits of the gap, and parabolas across distant labels outgrow 16 bits.
  const bool fine = options.epsilon > 0 || options.relative_gap < SolveOptions{}.relative_gap ||
                    problem.smoothness.penalty == Penalty::quadratic;
  return grid::bytes_at(grid::allowed(fine ? Precision::float32 : Precision::int16, grid_options),
                        problem, options, grid_options);
}

}  // namespace normprod
