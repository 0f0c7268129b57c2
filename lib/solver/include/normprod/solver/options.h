#pragma once

#include <normprod/solver/summary.h>

#include <functional>
#include <optional>
#include <string_view>

namespace normprod {

/// The counting numbers of the approximate entropy; docs/algorithm.md gives each.
enum class Entropy { trw, bethe, uniform, convex_bethe };

/// "trw", "bethe", "uniform" or "convex-bethe".
std::string_view name(Entropy entropy);

/// What both solvers take. They run on the caller's TBB arena, and without a time limit the result
/// is the same for any thread count.
struct SolveOptions {
  /// The temperature ε, in units of energy: 0 is max-product, 1 is sum-product.
  double epsilon = 0;
  /// Unset: `trw` on a grid, and on a graph the one that measures best for the task.
  std::optional<Entropy> entropy;
  /// A search for a labeling stops at this gap. With 0 it goes on while anything improves.
  double relative_gap = 1e-3;
  /// On a grid, it settles for this gap if the ascent stalls, rather than anneal.
  double acceptable_gap = 0;
  /// A search for beliefs stops at this `Summary::free_energy_gap`, if the entropy is convex.
  std::optional<double> free_energy_gap;
  /// It also stops once no two marginals of a variable differ by more.
  double residual = 1e-6;
  std::optional<int> max_iterations;
  /// In seconds.
  std::optional<double> time_limit;
  /// The grid solver reads a labeling only when it needs one. This makes it look more often, for a
  /// trace that can be plotted. It takes a little longer, and changes no result.
  bool full_trace = false;
  /// Called on the solving thread after each iteration, and now and then during a long one.
  /// Returning false stops the run, which still gives its best result.
  std::function<bool(const TracePoint&)> keep_going;
};

/// Throws std::invalid_argument, naming the field.
void validate(const SolveOptions& options);

}  // namespace normprod
