// Edges into lanes: weights and caps scaled and rounded down, and the shifts between windows.

#if defined(NORMPROD_GRID_LANE_EDGES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_LANE_EDGES_INL_H
#undef NORMPROD_GRID_LANE_EDGES_INL_H
#else
#define NORMPROD_GRID_LANE_EDGES_INL_H
#endif

#include <hwy/cache_control.h>

#include "grid/engine/engine.h"
#include "grid/layout/tiles-inl.h"
#include "grid/messages/messages-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// The edges of one direction, each at the pixel before it. Edges that leave the grid weigh 0.
template <class V>
struct EdgePlanes {
  Plane<V> weight;
  Plane<V> cap;
  /// Empty if the model has no offsets.
  Plane<V> shift;

  HWY_INLINE Edge<V> load(int position, int first_chain) const {
    return {weight.load(position, first_chain), cap.load(position, first_chain),
            shift.empty() ? all<V>(0) : shift.load(position, first_chain)};
  }

  HWY_INLINE void prefetch(int position, int first_chain) const {
    hwy::Prefetch(weight.line(position) + first_chain);
    hwy::Prefetch(cap.line(position) + first_chain);
    if (!shift.empty()) hwy::Prefetch(shift.line(position) + first_chain);
  }

  EdgePlanes transposed() const {
    return {weight.transposed(), cap.transposed(), shift.transposed()};
  }
};

template <class V>
class EdgeReader {
 public:
  explicit EdgeReader(const EngineSetup& setup)
      : model_(setup.model),
        scale_(model_.smoothness.weight * setup.scaling.units),
        truncation_(model_.smoothness.penalty == Penalty::potts
                        ? 1
                        : std::min(model_.smoothness.truncation, 0x1p50)) {
    shape = message_shape(model_, setup.magnitudes.max_shift,
                          setup.magnitudes.max_weight * setup.scaling.units, max_cost);
    shape.max_shift = std::min(shape.max_shift, max_shift);
    const double reach = shape.radius + 1;
    penalty_at_reach_ = shape.penalty == Penalty::quadratic ? reach * reach : reach;
  }

  EdgePlanes<V> read(Direction direction, PlanePool<V>& pool) const {
    EdgePlanes<V> planes{{pool, columns}, {pool, columns}, {}};
    if (shape.max_shift > 0) planes.shift = {pool, columns};
    pool.workers.for_each(pool.tiling.strips(rows), [&](int index, Workspace& workspace) HWY_ATTR {
      auto* weights = workspace.take<double>(planes.weight.pitch());
      const Strip band = pool.tiling.strip(rows, index);
      for (int y = band.first_chain; y < band.first_chain + band.chains; ++y) {
        read_line(direction, y, weights, planes);
      }
    });
    if (direction == rows) return planes.transposed();
    return planes;
  }

  MessageShape shape;

 private:
  /// A marginal adds two messages to a cost, and must not saturate at every label.
  static constexpr double max_cost = static_cast<std::int64_t>(ceiling(precision_of<V>) / 3);
  /// Shortening a longer shift only lowers the edge's cost.
  static constexpr int max_shift = saturates<V> ? GridMrf::max_labels - 1 : 1 << 22;

  void read_line(Direction direction, int y, double* weights, EdgePlanes<V>& planes) const {
    const int pitch = static_cast<int>(planes.weight.pitch());
    const std::size_t pixel = static_cast<std::size_t>(y) * model_.width;
    const int step = direction == rows ? 1 : model_.width;
    const int count = direction == rows ? model_.width - 1 : y + 1 < model_.height ? step : 0;
    std::visit(
        [&](const auto& given) HWY_ATTR {
          if (given.empty()) {
            std::fill_n(weights, count, 1);
          } else {
            convert(given.data() + pixel + (direction == rows ? 0 : model_.pixels()), count,
                    weights);
          }
        },
        model_.edge_weights);
    std::fill(weights + count, weights + pitch, 0);
    round_down(weights, pitch, planes.weight.line(y), planes.cap.line(y));
    if (planes.shift.empty()) return;

    const std::int32_t* offsets = &model_.offsets[pixel];
    Lane<V>* HWY_RESTRICT shifts = planes.shift.line(y);
    for (int x = 0; x < count; ++x) {
      shifts[x] = std::min(std::max(offsets[x + step] - offsets[x], -max_shift), max_shift);
    }
    std::fill(shifts + count, shifts + pitch, 0);
  }

  void round_down(const double* given, int count, Lane<V>* HWY_RESTRICT weights,
                  Lane<V>* HWY_RESTRICT caps) const {
    const auto lesser = [](double a, double b) { return a < b ? a : b; };
    const double scale = scale_;
    const double truncation = truncation_;
    const double penalty_at_reach = penalty_at_reach_;
    for (int x = 0; x < count; ++x) {
      const double weight = std::floor(given[x] * scale);
      // The rounded weight must reach the cap by the same jump, so that all kernels agree.
      const double cap =
          lesser(std::floor(given[x] * scale * truncation), weight * penalty_at_reach);
      weights[x] = static_cast<Lane<V>>(lesser(weight, max_cost));
      caps[x] = static_cast<Lane<V>>(lesser(cap, max_cost));
    }
  }

  const GridProblem model_;
  const double scale_;
  const double truncation_;
  double penalty_at_reach_ = 0;
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
