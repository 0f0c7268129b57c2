#pragma once

#include <normprod/solver/grid_solver.h>

#include <functional>
#include <memory>
#include <optional>

#include "grid/scaling.h"

namespace normprod::grid {

/// How one iteration runs. Under `trw` each chain, pixel by pixel, hands its crossing chain
///
///     step = gain × (marginal − average) − momentum × (the step that came the other way)
///
/// and then moves `average` towards `marginal` by the share `averaging`. With the gain alone, this
/// is the plain update, and the bound never falls. An average that catches up brings the steps to
/// zero and the two marginals together, which beliefs need and the bound does not.
struct Step {
  double epsilon = 0;
  double gain = 0;
  double momentum = 0;
  double averaging = 0;
  /// Take each pixel's best label, and its margin if the options ask for it.
  bool read_labels = false;
};

struct BeliefFigures {
  double expected_energy = 0;
  double residual = 0;
};

/// Writes, as [label][pixel] and in units of energy, how far the columns' potentials of `count`
/// pixels from (x, y) on lie from where they started. `count` divides the tiles' side.
using Progress = std::function<void(int x, int y, int count, double* out)>;

/// The state of norm-product on one model, in one kind of lanes.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Passes along all columns, then along all rows. Returns the lower bound when it comes free.
  virtual std::optional<double> iterate(const Step& step) = 0;

  /// The bound that the present state proves, for the price of a third of an iteration.
  virtual double lower_bound() = 0;

  /// Takes each pixel's most probable label, and whatever else the options ask for.
  virtual BeliefFigures read_beliefs(double epsilon) = 0;

  /// Gives each column, then each row, its best labels given all the others.
  virtual void polish() = 0;

  /// The labels last taken or polished.
  virtual GridLabeling labeling() = 0;

  /// Moves the per-pixel results last taken into `solution`.
  virtual void hand_over(GridSolution& solution) = 0;

  /// What an engine with wider lanes needs in order to carry on. This one is spent afterwards.
  virtual Progress retire() = 0;
};

/// The references must outlive the engine.
struct EngineSetup {
  const GridMrf& model;
  const GridOptions& options;
  Magnitudes magnitudes;
  Entropy entropy = Entropy::trw;
  Scaling scaling;
};

/// An engine on the best instruction set at hand. `progress` may be empty.
std::unique_ptr<Engine> make_engine(const EngineSetup& setup, const Progress& progress = {});

/// The number of chains that one vector holds.
int tile_side(Precision precision);

std::string_view instruction_set();

}  // namespace normprod::grid
