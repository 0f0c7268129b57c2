#pragma once

#include <normprod/model/grid_mrf.h>
#include <normprod/solver/grid_solver.h>

#include <algorithm>
#include <vector>

#include "units.h"

namespace normprod::grid {

/// What the choice of lanes needs to know about a model.
struct Magnitudes {
  /// The largest difference between neighbours' offsets.
  int max_shift = 0;
  /// Of the edge weight times the smoothness weight.
  double max_weight = 0;
  double typical_weight = 0;
  /// Between one pixel's least and greatest finite cost.
  double typical_spread = 0;
  /// The least cost at some evenly spread pixels: it moves with a constant that is added to all.
  double floor = 0;
  /// Every labeling's energy is an integer.
  bool integral = false;
};

Magnitudes measure(const GridProblem& model);

/// The most that any edge can cost.
double dearest_edge(const GridProblem& model, const Magnitudes& magnitudes);

/// How a model goes into lanes. Every cost is rounded down to a whole number of units and clipped
/// at the ceiling, so a lower bound for the lanes' model is one for the model as given.
struct Scaling {
  Precision precision = Precision::int16;
  /// Units in one unit of energy. A power of two, so that scaling rounds nothing.
  double units = 1;
  /// Nothing that is clipped could change a belief.
  bool lossless = false;
  /// Typical costs and weights span enough units to be told apart.
  bool resolved = false;
};

Scaling choose_scaling(const GridProblem& model, const Magnitudes& magnitudes, Precision precision,
                       Entropy entropy, double epsilon);

}  // namespace normprod::grid
