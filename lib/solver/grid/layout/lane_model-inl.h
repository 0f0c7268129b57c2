// A grid model in lanes, and the way back from sums in the lanes to energies.

#if defined(NORMPROD_GRID_LANE_MODEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_LANE_MODEL_INL_H
#undef NORMPROD_GRID_LANE_MODEL_INL_H
#else
#define NORMPROD_GRID_LANE_MODEL_INL_H
#endif

#include <cassert>

#include "grid/layout/lane_costs-inl.h"
#include "grid/layout/lane_edges-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// The lower bound, for the model as given, that the sum of all chains' minima proves. It leaves
/// room for every rounding outside the lanes.
inline double proven_bound(const EngineSetup& setup, const Base& base, Exact minima) {
  assert(base.magnitude >= 0 && setup.scaling.units > 0);
  const long double above_base = static_cast<long double>(minima) / setup.scaling.units;
  return tightened(setup.magnitudes.integral,
                   static_cast<double>(base.sum + above_base -
                                       rounding_margin * (base.magnitude + std::abs(above_base))));
}

template <class V>
struct LaneModel {
  LaneModel(const EngineSetup& setup, PlanePool<V>& pool)
      : tiling(pool.tiling), half_costs(tiling, setup.model.labels) {
    const EdgeReader<V> reader(setup);
    shape = reader.shape;
    for (const Direction direction : {columns, rows})
      edges[direction] = reader.read(direction, pool);
    read_costs(setup, pool.workers, {});
  }

  /// `anchors` is laid out for the columns, or empty. See `CostReader`.
  void read_costs(const EngineSetup& setup, Workers& workers, const Plane<V>& anchors) {
    std::visit([&](auto source) { read_costs(source, setup.scaling.units, workers, anchors); },
               setup.model.costs);
  }

  Tiling<V> tiling;
  MessageShape shape;
  /// θ / 2, laid out for the columns. Halves give costs the range of two potentials, without which
  /// a clipped label could look cheaper than the edges that it saves.
  Volume<V> half_costs;
  Base base;
  EdgePlanes<V> edges[2];

 private:
  template <class Source>
  void read_costs(std::span<const Source> source, double units, Workers& workers,
                  const Plane<V>& anchors) {
    base = workers.sum(tiling.strips(rows), [&](int band, Workspace& workspace) HWY_ATTR {
      CostReader<V, Source> reader(source, shape.labels, units / 2, workspace);
      tiling.for_each_position(band, [&](const Strip& strip, int y) HWY_ATTR {
        if (y >= tiling.height) return fill(half_costs.at(strip, y), shape.labels, all<V>(0));
        reader.read(tiling.pixel(strip, y), 1, strip.chains, half_costs.at(strip, y),
                    anchors.empty() ? nullptr : anchors.line(y) + strip.first_chain);
      });
      return reader.base;
    });
  }
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
