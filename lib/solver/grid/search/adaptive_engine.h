#pragma once

#include <climits>
#include <memory>

#include "annealing.h"
#include "grid/engine/engine.h"
#include "grid/tuning.h"
#include "monitor.h"

namespace normprod::grid {

/// An engine that sets its own step, starts at the least precision that resolves the model, and can
/// raise it.
class AdaptiveEngine {
 public:
  /// `epsilon` is the highest temperature that the lanes must have room for.
  AdaptiveEngine(const EngineSetup& setup, double epsilon, const DualState& start);

  Engine* operator->() const { return engine_.get(); }
  const EngineSetup& setup() const { return setup_; }
  double epsilon() const { return epsilon_; }
  const StepPolicy& policy() const { return policy_; }
  /// Since its start, in all runs.
  int iterations() const { return iterations_; }

  /// As `Engine::iterate`, with the gain and momentum that the policy gives.
  std::optional<double> iterate(Step step);

  /// The temperatures of a round of annealing, counted from 0.
  Annealing annealing(int round) const;

  /// The least difference in energy that the lanes can tell.
  double resolution() const { return 1 / setup_.scaling.units; }

  bool can_raise_precision() const { return setup_.scaling.precision < setup_.options.widest; }
  void raise_precision();

  /// A long parabola is dear to convolve with, so at ε = 0 it is first relaxed to its tangent
  /// beyond a likely jump. This makes it exact up to `jump`, and says whether it was not.
  bool make_exact_up_to(int jump);
  bool is_relaxed() const { return exact_radius_ < INT_MAX; }

  /// Gives the trace the energy of the labels last taken, and the bound, found now unless known.
  void trace(Monitor& monitor, std::optional<double> known_bound) const;

 private:
  void scale_for(Precision precision);

  EngineSetup setup_;
  double epsilon_;
  StepPolicy policy_;
  int iterations_ = 0;
  int exact_radius_;
  std::unique_ptr<Engine> engine_;
};

/// The energy of a labeling, once each forbidden label in it has given way to its pixel's cheapest.
/// The lanes hold no infinity, so a state far from converged can pick one.
double feasible_energy(const GridProblem& model, GridLabeling& labeling);

}  // namespace normprod::grid
