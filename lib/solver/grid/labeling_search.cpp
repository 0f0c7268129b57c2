#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "annealing.h"
#include "grid/searches.h"
#include "grid/widening_engine.h"
#include "monitor.h"

namespace normprod::grid {

GridSolution search_labeling(const GridMrf& model, const SolveOptions& options,
                             const GridOptions& grid_options, Entropy entropy) {
  Monitor monitor(options, Goal::labeling);
  WideningEngine engine(model, grid_options, entropy, 0);
  GridSolution solution;
  Plateau plateau(20);
  for (int iteration = 1;; ++iteration) {
    const bool read = iteration % 4 == 0 || iteration == options.max_iterations || iteration == 1;
    const std::optional<double> free =
        engine->iterate({.gain = 0.1, .momentum = 0.7, .read_labels = read});
    monitor.offer_bound(free ? *free : engine->lower_bound());
    if (read) {
      if (grid_options.polish) engine->polish();
      GridLabeling labeling = engine->labeling();
      if (monitor.offer_energy(feasible_energy(model, labeling))) {
        solution.labeling = std::move(labeling);
        engine->hand_over(solution);
      }
    }
    std::optional<StopReason> stop = monitor.end_iteration(0);
    if (!stop && plateau.reached(monitor.summary().lower_bound, 0)) stop = StopReason::stalled;
    if (stop) {
      solution.summary = monitor.finish(*stop);
      return solution;
    }
  }
}

}  // namespace normprod::grid
