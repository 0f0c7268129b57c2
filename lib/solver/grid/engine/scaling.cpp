#include "grid/engine/scaling.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <vector>

namespace normprod::grid {
namespace {

/// The greatest `value(p, first_edge, step)` over all edges: an edge joins pixel p to p + step,
/// and has the index first_edge + p.
template <class T, class Value>
T greatest_over_edges(const GridProblem& model, Value value) {
  const auto rows = [&](const tbb::blocked_range<int>& range, T greatest) {
    const auto scan = [&](std::size_t first, std::size_t end, std::size_t first_edge, int step) {
      T most = greatest;
      for (std::size_t p = first; p < end; ++p) most = std::max(most, value(p, first_edge, step));
      greatest = most;
    };
    for (int y = range.begin(); y < range.end(); ++y) {
      const std::size_t first = static_cast<std::size_t>(y) * model.width;
      scan(first, first + model.width - 1, 0, 1);
      if (y + 1 < model.height) scan(first, first + model.width, model.pixels(), model.width);
    }
    return greatest;
  };
  return tbb::parallel_reduce(tbb::blocked_range(0, model.height, 32), T{0}, rows,
                              [](T a, T b) { return std::max(a, b); });
}

/// The lower quartile of the positive values at some evenly spread pixels, or 0 if there are none.
template <class Value>
double typical(const GridProblem& model, Value value) {
  constexpr std::size_t samples = 101;
  const std::size_t count = std::min(samples, model.pixels());
  std::vector<double> values;
  for (std::size_t k = 0; k < count; ++k) {
    const double sample = value(k * model.pixels() / count);
    if (sample > 0) values.push_back(sample);
  }
  if (values.empty()) return 0;
  const auto quartile = values.begin() + std::ssize(values) / 4;
  std::nth_element(values.begin(), quartile, values.end());
  return *quartile;
}

template <class T>
double finite_spread(std::span<const T> costs) {
  const double least = *std::ranges::min_element(costs);
  double greatest = least;
  for (const double cost : costs) greatest = std::isinf(cost) ? greatest : std::max(greatest, cost);
  return greatest - least;
}

bool holds_integers(const NumbersView& numbers) {
  return count_of(numbers) == 0 ||
         std::visit([]<class T>(std::span<const T>) { return std::is_integral_v<T>; }, numbers);
}

}  // namespace

Magnitudes measure(const GridProblem& model) {
  Magnitudes found;
  if (!model.offsets.empty()) {
    found.max_shift = greatest_over_edges<int>(
        model, [offsets = model.offsets.data()](std::size_t p, std::size_t, int step) {
          return std::abs(offsets[p + step] - offsets[p]);
        });
  }

  found.max_weight = found.typical_weight = model.smoothness.weight;
  std::visit(
      [&]<class T>(std::span<const T> buffer) {
        if (buffer.empty()) return;
        const T* weights = buffer.data();
        found.max_weight *= greatest_over_edges<T>(
            model, [=](std::size_t p, std::size_t first, int) { return weights[first + p]; });
        found.typical_weight *= typical(model, [&](std::size_t p) -> double {
          if ((p + 1) % model.width != 0) return weights[p];
          return p + model.width < model.pixels() ? weights[model.pixels() + p] : 0;
        });
      },
      model.edge_weights);

  std::visit(
      [&](const auto& costs) {
        found.typical_spread = typical(model, [&](std::size_t p) {
          return finite_spread(costs.subspan(p * model.labels, model.labels));
        });
      },
      model.costs);

  const auto whole = [](double value) { return value == std::floor(value); };
  found.integral =
      holds_integers(model.costs) && holds_integers(model.edge_weights) &&
      whole(model.smoothness.weight) &&
      (model.smoothness.penalty == Penalty::potts || whole(model.smoothness.truncation));
  return found;
}

Scaling choose_scaling(const GridProblem& model, const Magnitudes& magnitudes, Precision precision,
                       Entropy entropy, double epsilon) {
  // A label whose cost exceeds what its four edges can give back, by many times the temperature,
  // has no belief. Such costs may be clipped.
  Smoothness strongest = model.smoothness;
  strongest.weight = magnitudes.max_weight;
  const double dearest_edge = strongest.cost(model.labels - 1 + magnitudes.max_shift);
  const double margin = (entropy == Entropy::uniform ? 96 : 32) * epsilon;
  const double lossless_range = 5 * dearest_edge + margin;
  // In 16 bits, small differences matter more than marginals above three edges' worth.
  const double range = precision == Precision::int16 ? 3 * dearest_edge + margin : lossless_range;
  const double most_units =
      ceiling(precision) / std::max({range, magnitudes.typical_spread / 1024, 1e-150});

  Scaling scaling{precision, std::exp2(std::floor(std::log2(most_units)))};
  assert(std::isnormal(scaling.units));
  scaling.lossless = lossless_range * scaling.units <= ceiling(precision);
  const double least_units = magnitudes.integral && scaling.units >= 2 ? 4 : 32;
  const auto resolves = [&](double typical) {
    return typical == 0 || typical * scaling.units >= least_units;
  };
  scaling.resolved = resolves(magnitudes.typical_weight) && resolves(magnitudes.typical_spread);
  return scaling;
}

}  // namespace normprod::grid
