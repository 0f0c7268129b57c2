#pragma once

#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace normprod {

enum class StopReason { gap, converged, stalled, iterations, time, interrupted };

std::string_view name(StopReason reason);

/// (energy − lower_bound) / |energy|: 0 when they are equal, else infinite at energy 0 or ∞.
double relative_gap(double energy, double lower_bound);

/// The best figures known after an iteration. The energy is infinite until a labeling is read off.
struct TracePoint {
  int iteration = 0;
  double seconds = 0;
  double energy = 0;
  double lower_bound = 0;
  /// The temperature of this iteration, which annealing may hold above the one asked for.
  double epsilon = 0;
  /// The latest that was measured.
  std::optional<double> residual;
};

struct Summary {
  /// Of the labeling returned, in the model as given.
  double energy = std::numeric_limits<double>::infinity();
  /// No labeling has less energy, whatever the ε, entropy or stop reason.
  double lower_bound = -std::numeric_limits<double>::infinity();
  int iterations = 0;
  double epsilon = 0;
  StopReason stop_reason = StopReason::iterations;
  double seconds = 0;
  /// With ε > 0: θ·b.
  std::optional<double> expected_energy;
  /// With ε > 0: the largest disagreement between two marginals of one variable.
  std::optional<double> residual;
  /// With ε > 0 and a convex entropy: how far above the LP optimum θ·b can end.
  std::optional<double> epsilon_bound;
  /// With ε > 0 and a convex entropy: θ·b − ε H̃(b) for beliefs that agree exactly, and the dual.
  /// The least free energy lies between the two, whatever the stop reason.
  std::optional<double> free_energy;
  std::optional<double> free_energy_bound;
  /// On graphs: θ·b of exactly consistent beliefs, so at least the LP optimum.
  std::optional<double> lp_upper_bound;
  /// Long runs keep evenly thinned points, and always the last.
  std::vector<TracePoint> trace;

  double relative_gap() const { return normprod::relative_gap(energy, lower_bound); }
  /// (free_energy − free_energy_bound) / |expected_energy|.
  std::optional<double> free_energy_gap() const;
};

}  // namespace normprod
