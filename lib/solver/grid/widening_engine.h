#pragma once

#include <memory>

#include "grid/engine.h"
#include "monitor.h"

namespace normprod::grid {

/// An engine that starts in the narrowest lanes that resolve the model, and can move to wider ones.
class WideningEngine {
 public:
  /// `epsilon` is the highest temperature that the lanes must have room for.
  WideningEngine(const GridMrf& model, const GridOptions& options, Entropy entropy, double epsilon,
                 const Split& start = {});

  Engine* operator->() const { return engine_.get(); }
  const EngineSetup& setup() const { return setup_; }

  /// The least difference in energy that the lanes can tell.
  double resolution() const { return 1 / setup_.scaling.units; }

  bool can_widen() const { return setup_.scaling.precision < setup_.options.widest; }
  /// Carries on in the next wider lanes.
  void widen();

  /// Gives the trace the energy of the labels last taken, and the bound, found now unless known.
  void show(Monitor& monitor, std::optional<double> known_bound) const;

 private:
  void scale_for(Precision precision);

  EngineSetup setup_;
  double epsilon_;
  std::unique_ptr<Engine> engine_;
};

/// The energy of a labeling, once each forbidden label in it has given way to its pixel's cheapest.
/// The lanes hold no infinity, so a state far from converged can pick one.
double feasible_energy(const GridMrf& model, GridLabeling& labeling);

}  // namespace normprod::grid
