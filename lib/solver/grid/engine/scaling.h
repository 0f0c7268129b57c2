#pragma once

#include <normprod/model/grid_mrf.h>
#include <normprod/solver/grid_solver.h>

#include <algorithm>
#include <vector>

namespace normprod::grid {

/// The largest cost that lanes hold. Floating-point lanes leave room to add a few such integers
/// without rounding.
constexpr double ceiling(Precision precision) {
  return precision == Precision::int16 ? 32767 : precision == Precision::float32 ? 0x1p22 : 0x1p50;
}

/// Sums outside the lanes are lowered by this share of their terms, which covers their rounding.
constexpr double rounding_margin = 0x1p-40;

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

/// `value(pixel)` at evenly spread pixels.
template <class Value>
std::vector<double> at_some_pixels(const GridProblem& model, Value value,
                                   std::size_t samples = 101) {
  std::vector<double> values(std::min(samples, model.pixels()));
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = value(k * model.pixels() / values.size());
  return values;
}

Magnitudes measure(const GridProblem& model);

/// The greatest power of two that scales `range` to no more than `height`.
double units_for(double range, double height);

/// The most that any edge can cost.
double dearest_edge(const GridProblem& model, const Magnitudes& magnitudes);

/// A lower bound, raised to a whole number if every energy is one.
double tightened(const Magnitudes& magnitudes, double bound);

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
