#include <normprod/solver/primal_dual.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace normprod {
namespace {

using Vector = PrimalDualProblem::Vector;

Vector evaluate(const PrimalDualProblem::Map& map, const Vector& argument) {
  Vector value = map(argument);
  if (value.size() != argument.size()) {
    throw std::invalid_argument("the gradient and each minimiser must keep the dimension");
  }
  return value;
}

}  // namespace

PrimalDualSolution solve(const PrimalDualProblem& problem, const PrimalDualOptions& options) {
  if (problem.minimisers.empty()) throw std::invalid_argument("there must be at least one h_i");
  if (!(options.damping >= 0 && options.damping < 1) || options.max_iterations < 1) {
    throw std::invalid_argument(
        "the damping must be from 0 to below 1, and the iterations 1 or more");
  }
  std::vector<Vector> duals(problem.minimisers.size(), Vector(problem.dimension));
  Vector sum(problem.dimension);
  PrimalDualSolution solution;
  while (solution.iterations < options.max_iterations) {
    ++solution.iterations;
    bool settled = true;
    for (std::size_t i = 0; i < duals.size(); ++i) {
      Vector& dual = duals[i];
      std::ranges::transform(sum, dual, sum.begin(), std::minus());
      solution.point = evaluate(problem.minimisers[i], sum);
      const Vector gradient = evaluate(problem.gradient, solution.point);
      for (std::size_t k = 0; k < dual.size(); ++k) {
        const double correction = -sum[k] - gradient[k] - dual[k];
        settled = settled && std::abs(correction) <= options.tolerance;
        dual[k] += (1 - options.damping) * correction;
        sum[k] += dual[k];
      }
    }
    const bool finite = std::ranges::all_of(sum, [](double value) { return std::isfinite(value); });
    if (settled || !finite) {
      solution.stop_reason = finite ? StopReason::converged : StopReason::stalled;
      break;
    }
  }
  return solution;
}

}  // namespace normprod
