#pragma once

#include <normprod/model/grid_mrf.h>
#include <normprod/solver/options.h>
#include <normprod/solver/summary.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

namespace normprod {

/// The number type in the vector lanes. Each is about half as fast as the one before.
enum class Precision { int16, float32, float64 };

/// The step policy: how, under `trw`, rows and columns hand each other their min-marginals.
enum class Update {
  /// With momentum, on the way along each chain and again on the way back. It takes the fewest
  /// iterations. At ε > 0 it is `one_way`.
  round_trip,
  /// With momentum, on the way there alone. An iteration takes a quarter less time.
  one_way,
  /// The talk's update: no momentum and no annealing. Slow, but at ε = 0 the bound never falls.
  plain,
};

/// "round-trip", "one-way" or "plain".
std::string_view name(Update update);

/// What only the grid solver takes.
struct GridOptions {
  /// Fill `GridSolution::beliefs`. Needs ε > 0.
  bool beliefs = false;
  /// Fill `GridSolution::mean` and `deviation`. Needs ε > 0.
  bool moments = false;
  /// Fill `GridSolution::margin`.
  bool margin = false;
  /// At ε = 0, improve the labeling by exact moves of whole rows and columns.
  bool polish = true;
  /// At ε = 0, the iteration after which a labeling is first read, for a model that is known to be
  /// easy. Otherwise that waits until the bound has nearly stopped rising.
  std::optional<int> first_decoding;
  /// The solver starts at the least precision that suits the model, and raises it when that stops
  /// its progress. These two limit its choice.
  Precision narrowest = Precision::int16;
  Precision widest = Precision::float64;
  Update update = Update::round_trip;
  /// In bytes, beside the problem's own arrays. The solver does without a precision that would take
  /// more, and throws NotEnoughMemory if none fits.
  std::optional<std::size_t> memory_limit;
};

struct GridSolution {
  /// At ε = 0 the best labeling found; at ε > 0 each pixel's most probable label.
  GridLabeling labeling;
  Summary summary;
  /// Probabilities, shaped like the costs.
  Buffer<float> beliefs;
  /// Each pixel's expected label (offset included) and standard deviation under its belief.
  Buffer<float> mean;
  Buffer<float> deviation;
  /// For each pixel, how much more energy its belief gives to the best label that is at least two
  /// away from the best of all. Large where the pixel is sure, but clipped somewhere above the
  /// cost of three of the dearest edges.
  Buffer<float> margin;
};

/// How each pixel's costs are shared between its column and its row: all that a solver needs in
/// order to carry on from another. Any numbers give a valid bound.
struct DualState {
  /// [pixel][label]: what the column holds beyond its usual share, for a window of labels.
  Buffer<float> shares;
  /// Of `shares`, in one unit of energy.
  double units = 1;
  int labels = 0;
  /// Each pixel's first label in `shares`. Empty means all 0.
  Buffer<std::int32_t> first_labels;
};

/// Norm-product on a grid, which keeps its state from one run to the next. Throws
/// std::invalid_argument on a bad problem or options.
class GridSolver {
 public:
  /// The problem's arrays must outlive the solver, and stay as they are.
  explicit GridSolver(const GridProblem& problem, const GridOptions& options = {});
  GridSolver(GridSolver&&) noexcept;
  GridSolver& operator=(GridSolver&&) noexcept;
  ~GridSolver();

  /// The next run starts from the state of any problem with as many pixels, such as the last
  /// frame's. A label outside the state's window gets the share of the nearest inside.
  void warm_start(DualState start);

  /// At ε = 0 it stops on the gap, and at ε > 0 on the residual. The limits, the iterations and the
  /// trace are this run's. The bound, and at ε = 0 the labeling, are the best of all runs.
  const GridSolution& run(const SolveOptions& options = {}) &;
  GridSolution run(const SolveOptions& options = {}) &&;

  /// Empty before the first run.
  DualState dual_state();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// One run of a new solver.
GridSolution solve(const GridMrf& model, const SolveOptions& options = {},
                   const GridOptions& grid_options = {});

/// One iteration of sum-product under `bethe`, along the columns and then along the rows. Each
/// pixel gets its exact marginal, to a few percent, on the tree that is its own row with every
/// column. There is no certificate, and it takes a third of the time of a run that gives one. The
/// beliefs are shaped like the costs.
Buffer<float> sweep_once(const GridProblem& problem, double epsilon);

/// A `memory_limit` that leaves the solver the precision that these options call for, outputs
/// included. The problem's arrays are not read, and may be empty.
std::size_t solve_memory_bytes(const GridProblem& problem, const SolveOptions& options,
                               const GridOptions& grid_options = {});

/// The instruction set that the kernels use on this processor, such as "AVX2".
std::string_view instruction_set();

}  // namespace normprod
