#include <normprod/solver/pairwise_solver.h>

#include <normprod/core/errors.h>
#include <normprod/core/require.h>

#include "pairwise/memory.h"
#include "pairwise/sweep_ascent.h"
#include "search/belief_search.h"
#include "search/labeling_search.h"

namespace normprod {

std::optional<GridProblem> as_grid(const PairwiseProblem& problem) {
  const auto* lattice = std::get_if<Lattice>(&problem.graph);
  if (lattice == nullptr || lattice->neighbours != 4 || problem.has_matrix()) return std::nullopt;
  return GridProblem{lattice->width, lattice->height,    problem.labels,
                     problem.costs,  problem.smoothness, problem.edge_weights};
}

PairwiseSolution solve(const PairwiseProblem& problem, const SolveOptions& options,
                       const PairwiseOptions& pairwise_options) {
  Monitor monitor(options, options.epsilon > 0 ? Goal::beliefs : Goal::labeling);
  require(options.entropy != Entropy::convex_bethe,
          "the entropy convex-bethe is for factor graphs; use trw, bethe or uniform");
  require(options.epsilon > 0 || !pairwise_options.beliefs, "beliefs need an epsilon above 0");
  validate(problem);
  const std::size_t limit = pairwise_options.memory_limit.value_or(SIZE_MAX);
  if (const std::size_t needed = pairwise::bytes_at(Precision::float32, problem, options);
      needed > limit)
    throw NotEnoughMemory(needed, limit);

  pairwise::SweepAscent ascent(problem, options, pairwise_options);
  const pairwise::Magnitudes& magnitudes = ascent.model().magnitudes;
  monitor.set_origin(magnitudes.costs.floor * static_cast<double>(problem.nodes()) +
                     static_cast<double>(magnitudes.least_pair * magnitudes.total_weight));
  GridSolution found;
  if (options.epsilon > 0) {
    found = search::search_beliefs(ascent, monitor);
  } else {
    found.summary = monitor.finish(search::search_labeling(ascent, monitor, found));
  }
  if (!pairwise_options.beliefs) found.beliefs = {};
  return {std::move(found.labeling), std::move(found.summary), std::move(found.beliefs),
          std::move(found.margin)};
}

}  // namespace normprod
