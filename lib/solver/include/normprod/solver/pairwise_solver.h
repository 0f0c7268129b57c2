#pragma once

#include <normprod/model/pairwise_mrf.h>
#include <normprod/solver/options.h>
#include <normprod/solver/summary.h>

#include <cstddef>
#include <optional>

namespace normprod {

/// What only the pairwise solver takes.
struct PairwiseOptions {
  /// Fill `PairwiseSolution::beliefs`. Needs ε > 0.
  bool beliefs = false;
  /// Fill `PairwiseSolution::margin`.
  bool margin = false;
  /// At ε = 0, improve each labeling by descent and by minimum cuts.
  bool polish = true;
  /// No momentum and no annealing: slow, but under a convex entropy the bound never falls.
  bool plain = false;
  /// In bytes, beside the problem's own arrays. The solver does without doubles, or a minimum cut,
  /// that would take more, and throws NotEnoughMemory if floats do not fit.
  std::optional<std::size_t> memory_limit;
};

struct PairwiseSolution {
  /// At ε = 0 the best labeling found; at ε > 0 each node's most probable label. Where the label
  /// costs forbid pairs, its energy may be infinite.
  Buffer<std::int32_t> labeling;
  Summary summary;
  /// Probabilities, shaped like the costs.
  Buffer<float> beliefs;
  /// For each node, how much more energy its belief gives to the second label than to the best.
  Buffer<float> margin;
};

/// The same model, if it has four neighbours and no matrix. `GridSolver` solves those faster.
std::optional<GridProblem> as_grid(const PairwiseProblem& problem);

/// Norm-product on any graph with one shared penalty. Throws std::invalid_argument on a bad problem
/// or options.
PairwiseSolution solve(const PairwiseProblem& problem, const SolveOptions& options = {},
                       const PairwiseOptions& pairwise_options = {});

/// All that the solver's memory depends on.
struct PairwiseSize {
  std::size_t nodes = 0;
  std::size_t edges = 0;
  int labels = 0;
};

/// The least `memory_limit` that these options need. An edge list and a matrix each take a few
/// times their own size more.
std::size_t solve_memory_bytes(const PairwiseSize& size, const SolveOptions& options);

}  // namespace normprod
