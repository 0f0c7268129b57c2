#pragma once

#include "graph/messages/iteration.h"
#include "graph/rounding/primal_search.h"

#include <normprod/solver/graph_solver.h>

namespace normprod::graph {

struct Problem {
  /// Has at least one variable. Tightening adds to it.
  RegionGraph graph;
  Method method;
  ExactEnergy energy;
  const SolveOptions& options;
  const GraphOptions& graph_options;
};

/// For `map`: raises the bound and lowers the energy until they meet or both stall.
GraphSolution find_labeling(Problem& problem, Monitor& monitor);

/// For `mar` and `pr` at ε > 0: passes messages until the beliefs agree, or plainly will not.
GraphSolution find_beliefs(Problem& problem, Monitor& monitor);

/// What the beliefs at ε > 0 add to a summary.
struct BeliefFigures {
  /// Under a convex entropy, it also certifies them.
  BeliefFigures(const Problem& problem, Iteration& iteration, const Beliefs& beliefs,
                Monitor& monitor);
  void add_to(Summary& summary) const;

  double residual;
  double expected_energy;
  double lp_upper_bound;
};

}  // namespace normprod::graph
