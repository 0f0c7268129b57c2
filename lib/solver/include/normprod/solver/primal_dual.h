#pragma once

#include <normprod/solver/summary.h>

#include <cstddef>
#include <functional>
#include <vector>

namespace normprod {

/// Minimises f(b) + Σ_i h_i(b), where f is strictly convex, by visiting each i in turn:
///
///     μ = Σ_{j≠i} λ_j;    b = argmin f(b) + b·μ + h_i(b);    λ_i = −μ − ∇f(b)
///
/// With convex h_i this is block ascent on the dual, and b converges to the optimum. With others it
/// may not converge, but a fixed point is a stationary point. Norm-product is the case of a free
/// energy, and Dykstra's and Hildreth's projections are others (Hazan and Shashua, 2010).
struct PrimalDualProblem {
  using Vector = std::vector<double>;
  using Map = std::function<Vector(const Vector&)>;

  std::size_t dimension = 0;
  /// From b to ∇f(b).
  Map gradient;
  /// For each i, from μ to argmin f(b) + b·μ + h_i(b).
  std::vector<Map> minimisers;
};

struct PrimalDualOptions {
  /// It has converged once no λ_i is corrected by more in a sweep. (b can rest while they move.)
  double tolerance = 1e-9;
  int max_iterations = 10'000;
  /// The share of each old λ_i that an update keeps, from 0 to below 1.
  double damping = 0;
};

struct PrimalDualSolution {
  /// b, from the last visit.
  std::vector<double> point;
  int iterations = 0;
  /// `converged`, `iterations`, or `stalled` if the iterates are no longer finite.
  StopReason stop_reason = StopReason::iterations;
};

/// Starts from λ = 0. Throws std::invalid_argument on bad options, or a vector of the wrong size.
PrimalDualSolution solve(const PrimalDualProblem& problem, const PrimalDualOptions& options = {});

}  // namespace normprod
