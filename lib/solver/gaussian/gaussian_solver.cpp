#include <normprod/solver/gaussian_solver.h>

#include <normprod/core/require.h>

#include <algorithm>
#include <cmath>

#include "gaussian/duality.h"
#include "gaussian/splitting.h"
#include "monitor.h"

namespace normprod {
namespace {

/// An iteration ends with a bound, which costs about as much as two sweeps.
constexpr int sweeps_per_iteration = 4;
/// The run has met the rounding of floats once the gap falls no further in so many iterations.
constexpr int patience = 8;

void validate(const GaussianProblem& problem) {
  const std::size_t pixels = problem.pixels();
  require(problem.width > 0 && problem.height > 0, "the grid is empty");
  require(problem.precisions.size() == pixels &&
              (problem.targets.empty() || problem.targets.size() == pixels),
          "precisions and targets must be height × width");
  require(problem.edge_weights.size() == 2 * pixels && problem.steps.size() == 2 * pixels,
          "edge weights and steps must be 2 × height × width");
}

}  // namespace

GaussianSolution solve(const GaussianProblem& problem, const SolveOptions& options) {
  validate(options);
  validate(problem);
  SolveOptions cold = options;
  cold.epsilon = 0;
  Monitor monitor(cold, Goal::labeling);
  monitor.offer_bound(0);

  gaussian::Splitting splitting(problem);
  gaussian::Optima optima{Buffer<float>(problem.pixels()), Buffer<float>(problem.pixels())};
  Buffer<float> best;
  Plateau plateau(patience);
  std::optional<StopReason> stop;
  while (!stop) {
    optima.of_columns.resize(problem.pixels());
    splitting.sweep(sweeps_per_iteration, optima);
    const gaussian::Figures figures = gaussian::evaluate(problem, optima);
    if (monitor.offer_energy(figures.energy)) best.swap(optima.of_columns);
    monitor.offer_bound(figures.lower_bound);
    stop = monitor.end_iteration(0);
    if (!stop && plateau.reached(-std::log(figures.energy - figures.lower_bound), 0.01)) {
      stop = StopReason::stalled;
    }
  }
  return {std::move(best), monitor.finish(*stop)};
}

}  // namespace normprod
