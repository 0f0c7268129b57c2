// The bound on a whole model that a dual state of its label windows proves.
//
// Beyond its window, each pixel's share goes on in a straight line. If the costs are convex that
// loses next to nothing, and whatever they are, the bound is valid. The whole model is only
// streamed through the lanes, and never stored.

#if defined(NORMPROD_GRID_WINDOW_BOUND_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_WINDOW_BOUND_INL_H
#undef NORMPROD_GRID_WINDOW_BOUND_INL_H
#else
#define NORMPROD_GRID_WINDOW_BOUND_INL_H
#endif

#include "grid/layout/lane_model-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

template <class V, class Source>
class WindowChains {
 public:
  WindowChains(const EngineSetup& setup, std::span<const Source> source, const DualState& dual,
               std::span<const double> tilts, const MessageShape& shape, const Strip& strip,
               Workspace& workspace)
      : tiling_{setup.model.width, setup.model.height},
        dual_(dual),
        tilts_(tilts),
        strip_(strip),
        labels_(shape.labels),
        units_(setup.scaling.units),
        scale_(setup.scaling.units / dual.units),
        stride_(tiling_.stride(strip)),
        reader_(source, labels_, setup.scaling.units / 2, workspace),
        messenger_(shape, workspace),
        half_costs_(workspace.take<V>(labels_)),
        shares_(workspace.take<V>(labels_)),
        incoming_(workspace.take<V>(shape.room())) {}

  Exact minima(const EdgePlanes<V>& edges) {
    LaneTotals<V> totals;
    fill(incoming_, labels_, all<V>(0));
    for (int i = 0; i < strip_.length; ++i) {
      reader_.read(tiling_.pixel(strip_, i), stride_, strip_.chains, half_costs_);
      extend_dual(i);
      const V least = tabulate(labels_, messenger_.source(), [&](int l) HWY_ATTR {
        const V columns_part = whole_units(add(half_costs_[l], shares_[l]));
        return add(incoming_[l], strip_.direction == columns
                                     ? columns_part
                                     : rest_of(half_costs_[l], columns_part));
      });
      totals.include(least);
      if (i + 1 == strip_.length) break;
      messenger_.exact_radius = longest_jump(i);
      messenger_.send(edges.load(i, strip_.first_chain), least, incoming_);
    }
    return totals.of_first(strip_.chains);
  }

  const Base& base() const { return reader_.base; }

 private:
  void extend_dual(int position) {
    const int window = dual_.labels;
    const std::size_t first_pixel = tiling_.pixel(strip_, position);
    // Two lines for each lane, as their heights at the window's first label.
    V below = all<V>(0);
    V above = all<V>(0);
    V slope = all<V>(0);
    V distance = all<V>(0);
    for (int lane = 0; lane < strip_.chains; ++lane) {
      const std::size_t pixel = first_pixel + lane * stride_;
      const double tilt = units_ * tilts_[pixel];
      numbers(&below)[lane] = scale_ * dual_.shares[pixel * window];
      numbers(&above)[lane] = scale_ * dual_.shares[(pixel + 1) * window - 1] - tilt * (window - 1);
      numbers(&slope)[lane] = tilt;
      numbers(&distance)[lane] = -dual_.first_labels[pixel];
    }
    for (int l = 0; l < labels_; ++l, distance = hn::Add(distance, all<V>(1))) {
      shares_[l] =
          hn::MulAdd(slope, distance, hn::IfThenElse(hn::Lt(distance, all<V>(0)), below, above));
    }
    for (int lane = 0; lane < strip_.chains; ++lane) {
      const std::size_t pixel = first_pixel + lane * stride_;
      V* own = shares_ + dual_.first_labels[pixel];
      for (int k = 0; k < window; ++k)
        numbers(own + k)[lane] = scale_ * dual_.shares[pixel * window + k];
    }
  }

  /// The best labels lie near the middle of their windows, so they jump about as far as those do.
  int longest_jump(int position) const {
    const std::int32_t* here = &dual_.first_labels[tiling_.pixel(strip_, position)];
    const std::int32_t* next = &dual_.first_labels[tiling_.pixel(strip_, position + 1)];
    int longest = 0;
    for (int lane = 0; lane < strip_.chains; ++lane) {
      longest = std::max(longest, std::abs(next[lane * stride_] - here[lane * stride_]));
    }
    return longest + std::min(dual_.labels / 2 + 1, 8);
  }

  const Tiling<V> tiling_;
  const DualState& dual_;
  const std::span<const double> tilts_;
  const Strip strip_;
  const int labels_;
  const double units_;
  /// From the units of the dual state to those of the lanes.
  const double scale_;
  const std::size_t stride_;
  CostReader<V, Source> reader_;
  HardMessenger<V> messenger_;
  V* const half_costs_;
  V* const shares_;
  V* const incoming_;
};

template <class V>
double window_bound(const EngineSetup& setup, const DualState& dual,
                    std::span<const double> tilts) {
  Workers workers;
  const Tiling<V> tiling{setup.model.width, setup.model.height};
  PlanePool<V> pool(tiling, workers);
  const EdgeReader<V> edge_reader(setup);
  std::vector<Base> bases(tiling.strips(columns));
  Exact minima = 0;
  for (const Direction direction : {columns, rows}) {
    const EdgePlanes<V> edges = edge_reader.read(direction, pool);
    minima += workers.sum(tiling.strips(direction), [&](int index, Workspace& workspace) HWY_ATTR {
      const auto run = [&]<class Source>(std::span<const Source> source) HWY_ATTR {
        WindowChains<V, Source> chains(setup, source, dual, tilts, edge_reader.shape,
                                       tiling.strip(direction, index), workspace);
        const Exact found = chains.minima(edges);
        if (direction == columns) bases[index] = chains.base();
        return found;
      };
      return std::visit(run, setup.model.costs);
    });
  }
  return proven_bound(setup, std::accumulate(bases.begin(), bases.end(), Base{}), minima);
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
