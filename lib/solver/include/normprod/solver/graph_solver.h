#pragma once

#include <normprod/model/factor_graph.h>
#include <normprod/model/region_graph.h>
#include <normprod/solver/counting_numbers.h>
#include <normprod/solver/options.h>
#include <normprod/solver/summary.h>

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace normprod {

enum class Task {
  /// The labeling of least energy. Stops on the gap.
  map,
  /// Each variable's marginal. Stops on the residual. At ε = 0 it is sure of the best labeling.
  mar,
  /// ln Z, where Z = Σ exp(−energy / ε). Stops on the residual, and needs ε > 0.
  pr,
};

std::string_view name(Task task);

/// The entropy that measures best for the task on the UAI competition's models.
Entropy default_entropy(Task task);

/// What only the graph solver takes.
struct GraphOptions {
  Task task = Task::map;
  /// For `map`: add the regions that raise the bound. Once it has some, the entropy is `uniform`.
  bool tighten = false;
  /// For `map`: improve the labelings by local search.
  bool polish = true;
  /// With a convex entropy, start warm and lower the temperature to ε in steps. With another,
  /// look for beliefs from a second start too, and keep the fixed point with less free energy.
  bool anneal = true;
  /// The share of each old message that an update keeps, from 0 (the plain update) to below 1.
  /// Unset: the solver damps where messages oscillate, and speeds them up where they creep.
  std::optional<double> damping;
  /// Fit the annealing into the iteration or time limit, so that a short run still ends at its ε.
  /// Without it, a limit only cuts the run off.
  bool pace = true;
};

struct LogPartition {
  /// ln Z, of the labelings that agree with the evidence.
  double value = 0;
  /// If not, it is an estimate.
  bool is_upper_bound = false;
};

struct GraphSolution {
  /// The best labeling found. Its energy is infinite if none was feasible.
  Labeling labeling;
  Summary summary;
  /// For `mar` and `pr`: each variable's probabilities.
  std::vector<std::vector<double>> marginals;
  /// For `mar` and `pr`, with ε > 0.
  std::optional<LogPartition> log_partition;
  /// How many regions tightening added.
  int added_regions = 0;
};

/// Applies the evidence, simplifies the model, and runs norm-product on what is left. Throws
/// InfeasibleModel on proof that no labeling is possible, and std::invalid_argument on bad input.
GraphSolution solve(const FactorGraph& model, const SolveOptions& options = {},
                    const GraphOptions& graph_options = {}, const Evidence& evidence = {});

/// Region norm-product on the graph as it is, with your own numbers in place of `options.entropy`.
GraphSolution solve(RegionGraph graph, const CountingNumbers& numbers,
                    const SolveOptions& options = {}, const GraphOptions& graph_options = {});

/// About the most that `solve` allocates for this model.
std::size_t solve_memory_bytes(const FactorGraph& model, const GraphOptions& graph_options);

}  // namespace normprod
