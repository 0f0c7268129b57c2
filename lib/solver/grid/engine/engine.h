#pragma once

#include <normprod/solver/grid_solver.h>

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "grid/engine/scaling.h"
#include "search/ascent.h"

namespace normprod::grid {

using search::Averaging;
using search::BeliefFigures;
using search::Rivals;

/// How one iteration runs. Under `trw` each chain, pixel by pixel, hands its crossing chain
///
///     gain × step,   step = marginal − momentum × (the step that came the other way)
///
/// Without momentum and averaging this is the plain update, and the bound never falls.
struct Step {
  double epsilon = 0;
  /// Softmins need only be near: the temperature is a means, and not the goal.
  bool rough = false;
  double gain = 0;
  double momentum = 0;
  /// Above 0, each chain walks there and back. The way there has this share of the marginal in its
  /// steps, and all of the momentum. Slack then spreads evenly, which saves more than it costs.
  double outward_share = 0;
  Averaging averaging = Averaging::none;
  /// An average for labels weighs each pass this many times as much as the next.
  double label_decay = 0.6;
  /// An average for beliefs moves by this share in each pass.
  double belief_rate = 0.15;
  /// Take each pixel's best label, and its margin if the options ask for it.
  bool read_labels = false;
  /// With the labels, take the `Rivals` too.
  bool read_rivals = false;
  /// Probably no pass will follow, so readying the next can wait until it is asked for.
  bool last = false;
};

/// The state of norm-product on one model, in one kind of lanes.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Passes along all columns, then along all rows. Returns the lower bound when it comes free.
  virtual std::optional<double> iterate(const Step& step) = 0;

  /// The bound that the present state proves, for the price of a third of an iteration.
  virtual double lower_bound() = 0;

  /// Takes each pixel's beliefs and most probable label, and whatever else the options ask for.
  virtual BeliefFigures read_beliefs(double epsilon) = 0;

  /// Under `bethe`: [pixel][label], the beliefs that the last pass has left.
  virtual Buffer<float> last_beliefs(double epsilon) = 0;

  /// Gives each column, then each row, its best labels given all the others.
  virtual void polish() = 0;

  /// The labels last taken or polished.
  virtual GridLabeling labeling() = 0;

  /// Of those last taken, about `count` in which the first leads least, in the order of the pixels.
  virtual std::vector<Rivals> closest_rivals(std::size_t count) = 0;

  /// Under `trw`: rounds the costs anew, so that the labels last taken or polished lose nothing by
  /// it.
  virtual void anchor_rounding() = 0;

  /// From now on, at ε = 0, a parabola goes on in a straight line past this jump.
  virtual void relax_beyond(int jump) = 0;

  /// Moves the per-pixel results last taken into `solution`.
  virtual void deliver(GridSolution& solution) = 0;

  virtual DualState dual_state() = 0;

  /// Under `uniform`: [pixel][label], the messages from the pixel above, and from the one to the
  /// left, in the units of the dual state.
  virtual std::array<Buffer<float>, 2> edge_messages() = 0;
};

struct EngineSetup {
  GridProblem model;
  GridOptions options;
  Magnitudes magnitudes;
  Entropy entropy = Entropy::trw;
  Scaling scaling;
};

/// An engine on the best instruction set at hand. `start` is empty, or has the model's windows.
std::unique_ptr<Engine> make_engine(const EngineSetup& setup, const DualState& start = {});

/// The bound that a `trw` dual state of some windows proves for the whole model, which must have
/// quadratic smoothness and no offsets. Past its window, a pixel's share rises by its tilt, in
/// units of energy, from label to label. Takes floating-point lanes.
double window_bound(const EngineSetup& setup, const DualState& dual, std::span<const double> tilts);

/// The number of chains that one vector holds.
int tile_side(Precision precision);

std::string_view instruction_set();

}  // namespace normprod::grid
