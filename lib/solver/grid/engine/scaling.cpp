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
        found.typical_weight *= typical(model.pixels(), [&](std::size_t p) -> double {
          if ((p + 1) % model.width != 0) return weights[p];
          return p + model.width < model.pixels() ? weights[model.pixels() + p] : 0;
        });
      },
      model.edge_weights);

  const CostSample sample = sample_costs(model.costs, model.labels);
  found.typical_spread = sample.typical_spread;
  found.floor = sample.floor;

  found.integral =
      holds_integers(model.costs) && holds_integers(model.edge_weights) &&
      is_whole(model.smoothness.weight) &&
      (model.smoothness.penalty == Penalty::potts || is_whole(model.smoothness.truncation));
  return found;
}

double dearest_edge(const GridProblem& model, const Magnitudes& magnitudes) {
  Smoothness strongest = model.smoothness;
  strongest.weight = magnitudes.max_weight;
  return strongest.cost(model.labels - 1 + magnitudes.max_shift);
}

Scaling choose_scaling(const GridProblem& model, const Magnitudes& magnitudes, Precision precision,
                       Entropy entropy, double epsilon) {
  // A label whose cost exceeds what its four edges can give back, by many times the temperature,
  // has no belief. Such costs may be clipped.
  const double dearest = dearest_edge(model, magnitudes);
  const double margin = (entropy == Entropy::uniform ? 96 : 32) * epsilon;
  const double lossless_range = 5 * dearest + margin;
  // In 16 bits, small differences matter more than marginals above three edges' worth. A labeling
  // seldom pays for a jump that dwarfs the costs, so there a parabola may be cut short too.
  const bool cuts_parabola = epsilon == 0 && model.smoothness.penalty == Penalty::quadratic;
  const double likely_edge =
      cuts_parabola
          ? std::min(dearest, 4 * std::max(magnitudes.typical_spread, 16 * magnitudes.max_weight))
          : dearest;
  const double range = precision == Precision::int16 ? 3 * likely_edge + margin : lossless_range;

  Scaling scaling{precision,
                  units_for(std::max(range, magnitudes.typical_spread / 1024), ceiling(precision))};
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
