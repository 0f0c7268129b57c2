#pragma once

#include <normprod/solver/grid_solver.h>

#include <algorithm>
#include <cmath>
#include <vector>

// The vectorised solvers scale a model to whole numbers of small units, in which sums are exact.

namespace normprod {

/// The largest cost that lanes hold. Floating-point lanes leave room to add a few such integers
/// without rounding.
constexpr double ceiling(Precision precision) {
  return precision == Precision::int16 ? 32767 : precision == Precision::float32 ? 0x1p22 : 0x1p50;
}

/// Sums outside the lanes are lowered by this share of their terms, which covers their rounding.
constexpr double rounding_margin = 0x1p-40;

/// What the lanes leave out: the sum of each node's least cost, in units of energy.
struct Base {
  long double sum = 0;
  /// The same in absolute values, which bounds the rounding of `sum`.
  double magnitude = 0;

  Base operator+(const Base& other) const { return {sum + other.sum, magnitude + other.magnitude}; }
};

/// The greatest power of two that scales `range` to no more than `height`.
inline double units_for(double range, double height) {
  return std::exp2(std::floor(std::log2(height / std::max(range, 1e-150))));
}

/// A lower bound, raised to a whole number if every energy is one.
inline double tightened(bool integral, double bound) {
  return integral ? std::ceil(bound) + 0.0 : bound;  // + 0.0 turns −0 into 0.
}

inline bool is_whole(double value) { return value == std::floor(value); }

/// By its type. An empty array counts too.
bool holds_integers(const NumbersView& numbers);

/// `value(index)` at evenly spread indices below `count`.
template <class Value>
std::vector<double> sample_evenly(std::size_t count, Value value, std::size_t samples = 101) {
  std::vector<double> values(std::min(samples, count));
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = value(k * count / values.size());
  return values;
}

/// The lower quartile of the positive values among such samples, or 0 if there are none.
template <class Value>
double typical(std::size_t count, Value value) {
  std::vector<double> values = sample_evenly(count, value);
  std::erase_if(values, [](double sample) { return !(sample > 0); });
  if (values.empty()) return 0;
  const auto quartile = values.begin() + std::ssize(values) / 4;
  std::nth_element(values.begin(), quartile, values.end());
  return *quartile;
}

struct CostSample {
  /// Between one node's least and greatest finite cost.
  double typical_spread = 0;
  /// The least cost in the sample: it moves with a constant that is added to all.
  double floor = 0;
};

CostSample sample_costs(const NumbersView& costs, int labels);

template <class T>
double finite_spread(std::span<const T> costs) {
  const double least = *std::ranges::min_element(costs);
  double greatest = least;
  for (const double cost : costs) greatest = std::isinf(cost) ? greatest : std::max(greatest, cost);
  return greatest - least;
}

}  // namespace normprod
