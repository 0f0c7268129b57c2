#pragma once

#include "pairwise/schedule.h"
#include "units.h"

namespace normprod::pairwise {

/// What the choice of units needs to know about a problem.
struct Magnitudes {
  /// On an edge of weight 1, a pair of labels costs `least_pair` + `step` × a penalty, which runs
  /// from 0 to `longest_penalty`, or is infinite.
  double least_pair = 0;
  double step = 0;
  double longest_penalty = 1;
  bool forbids = false;
  bool symmetric = true;

  /// Of the edge weights.
  double max_weight = 0;
  double typical_weight = 0;
  long double total_weight = 0;
  CostSample costs;
  /// Where pairs are forbidden: no two finite energies lie further apart.
  double finite_range = 0;
  /// Every labeling's energy is an integer.
  bool integral = false;

  double dearest_edge() const { return max_weight * step * longest_penalty; }
};

/// How a problem goes into numbers. Costs are rounded down to whole units and clipped at the
/// ceiling, so a lower bound for those is one for the problem as given.
struct Scaling {
  Precision precision = Precision::float32;
  /// Units in one unit of energy. A power of two, so that scaling rounds nothing.
  double units = 1;
  /// The most that an edge costs, in units. A forbidden pair costs this.
  double cap = 0;
  /// Typical costs and weights span enough units to be told apart.
  bool resolved = false;
};

/// A problem, with all that the solver works out before it starts.
struct Model {
  /// The problem must be valid.
  Model(const PairwiseProblem& given, const SolveOptions& options);

  Scaling scaling(Precision precision) const;

  /// As is any penalty on two labels, or cut at 1.
  bool is_potts() const { return !problem.has_matrix() && magnitudes.longest_penalty == 1; }

  /// c_α of an edge: 1, but for `trw` its chain share.
  double counting_number(std::size_t slot) const { return shares.empty() ? 1 : shares[slot]; }

  PairwiseProblem problem;
  Entropy entropy;
  /// The temperature asked for.
  double epsilon;
  PairCosts pairs;
  Adjacency adjacency;
  Schedule schedule;
  Magnitudes magnitudes;
  /// Under `trw`, the schedule's chain shares, from the first sweep above ε = 0 on.
  Buffer<float> shares;
};

}  // namespace normprod::pairwise
