#include <algorithm>
#include <cmath>

#include "annealing.h"
#include "grid/searches.h"
#include "grid/widening_engine.h"
#include "monitor.h"

namespace normprod::grid {

GridSolution search_beliefs(const GridMrf& model, const SolveOptions& options,
                            const GridOptions& grid_options, Entropy entropy) {
  Monitor monitor(options, Goal::beliefs);
  WideningEngine engine(model, grid_options, entropy, options.epsilon);
  GridSolution solution;
  for (int iteration = 1;; ++iteration) {
    engine->iterate({.epsilon = options.epsilon, .gain = 0.1, .momentum = 0.7});
    if (const auto stop = monitor.end_iteration(options.epsilon); stop || iteration == 100) {
      monitor.offer_bound(engine->lower_bound());
      const BeliefFigures figures = engine->read_beliefs(options.epsilon);
      solution.labeling = engine->labeling();
      monitor.offer_energy(feasible_energy(model, solution.labeling));
      engine->hand_over(solution);
      for (std::size_t p = 0; p < solution.mean.size(); ++p) solution.mean[p] += model.offset(p);
      solution.summary = monitor.finish(stop.value_or(StopReason::stalled));
      solution.summary.expected_energy = figures.expected_energy;
      solution.summary.residual = figures.residual;
      return solution;
    }
  }
}

}  // namespace normprod::grid
