// Exact moves on a labeling: every other chain takes its best labels, given its neighbours'.

#if defined(NORMPROD_GRID_POLISH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_POLISH_INL_H
#undef NORMPROD_GRID_POLISH_INL_H
#else
#define NORMPROD_GRID_POLISH_INL_H
#endif

#include <hwy/cache_control.h>

#include "grid/layout/lane_model-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// Every other chain of two neighbouring strips, in one vector.
template <class V>
class Polisher {
 public:
  /// `strip` is the first of the two. The planes are laid out for its direction.
  Polisher(const LaneModel<V>& model, const EdgePlanes<V>& crossing_edges, const Plane<V>& labels,
           const Strip& strip, int parity, Workspace& workspace)
      : model_(model),
        crossing_edges_(crossing_edges),
        labels_(labels),
        count_(model.shape.labels),
        parity_(parity),
        first_(strip),
        second_(model.tiling.strip(
            strip.direction, std::min(strip.index + 1, model.tiling.strips(strip.direction) - 1))),
        jump_cost_(model.shape),
        messenger_(model.shape, workspace),
        sums_(workspace.take_largest<V>(static_cast<std::size_t>(strip.length) * count_)),
        incoming_(workspace.take<V>(model.shape.room())),
        costs_(workspace.take<V>(strip.direction == rows ? model.half_costs.stride() * side
                                                         : count_)) {}

  /// Copies both strips' labels into `polished`, with these chains' replaced by their best.
  void run(Plane<V>& polished) {
    sum_backward();
    const int chains = second_.first_chain + side - first_.first_chain;
    V chosen = all<V>(0);
    for (int i = 0; i < first_.length; ++i) {
      chosen = choose(i, chosen);
      Lane<V>* line = polished.line(i) + first_.first_chain;
      std::copy_n(labels_.line(i) + first_.first_chain, chains, line);
      for (int lane = 0; 2 * lane + parity_ < chains; ++lane)
        line[2 * lane + parity_] = numbers(&chosen)[lane];
    }
  }

 private:
  static constexpr int side = lane_count<V>;

  static HWY_INLINE V every_other(int parity, V first, V second) {
#if HWY_TARGET == HWY_SCALAR
    return parity == 0 ? first : second;
#else
    const hn::DFromV<V> tag;
    return parity == 0 ? hn::ConcatEven(tag, second, first) : hn::ConcatOdd(tag, second, first);
#endif
  }

  /// The numbers at these chains, or at the chains `across` from them.
  HWY_INLINE V load(const Plane<V>& plane, int position, int across) const {
    if (plane.empty()) return all<V>(0);
    return every_other(parity_, plane.load(position, first_.first_chain + across),
                       plane.load(position, second_.first_chain + across));
  }

  HWY_INLINE Edge<V> load(const EdgePlanes<V>& edges, int position, int across) const {
    return {load(edges.weight, position, across), load(edges.cap, position, across),
            load(edges.shift, position, across)};
  }

  /// For a pass that goes backward.
  HWY_INLINE const V* costs_at(int position) {
    const std::size_t stride = model_.half_costs.stride();
    const int tile_start = position / side * side;
    const int start = first_.direction == rows ? tile_start : position;
    const V* first = model_.half_costs.at(first_, start);
    const V* second = model_.half_costs.at(second_, start);
    if (first_.direction == columns) {
      const V* soon[] = {model_.half_costs.at(first_, std::max(position - 2, 0)),
                         model_.half_costs.at(second_, std::max(position - 2, 0))};
      for (int l = 0; l < count_; ++l) {
        for (const V* costs : soon) hwy::Prefetch(costs + l);
        costs_[l] = every_other(parity_, first[l], second[l]);
      }
      return costs_;
    }
    if (position + 1 == first_.length || position % side == side - 1) {
      const V* rows_of_costs[side];
      for (int lane = 0; lane < side; ++lane) {
        const int row = 2 * lane + parity_;
        rows_of_costs[lane] = (row < side ? first : second) + row % side * stride;
      }
      for (int l = 0; l < count_; ++l) {
        transpose<V>([&](int lane) HWY_ATTR { return rows_of_costs[lane][l]; },
                     [&](int column, V costs) HWY_ATTR { costs_[column * stride + l] = costs; });
      }
    }
    return costs_ + (position - tile_start) * stride;
  }

  /// Finds what each label of each position costs, with the best labels for all that follows it.
  void sum_backward() {
    const JumpCost<V> jump_cost = jump_cost_;
    // Sums that start from the bottom of the lanes' range have room for all four edges.
    const V floor = all<V>(-ceiling(precision_of<V>));
    fill(incoming_, count_, all<V>(0));
    for (int i = first_.length - 1; i >= 0; --i) {
      const V* costs = costs_at(i);
      const V* incoming = incoming_;
      V* sums = sums_ + static_cast<std::size_t>(i) * count_;
      const Edge<V> before = load(crossing_edges_, i, -1);
      const Edge<V> after = load(crossing_edges_, i, 0);
      // The neighbours' labels, counted from this pixel's offset and then from each label in turn.
      V to_before = subtract(load(labels_, i, -1), before.shift);
      V to_after = add(load(labels_, i, 1), after.shift);
      const V least = tabulate(count_, messenger_.source(), [&](int l) HWY_ATTR {
        const V own = add(add(add(floor, costs[l]), costs[l]), incoming[l]);
        const V sum = add(add(own, jump_cost(before, to_before)), jump_cost(after, to_after));
        to_before = hn::Sub(to_before, all<V>(1));
        to_after = hn::Sub(to_after, all<V>(1));
        return sums[l] = sum;
      });
      if (i > 0)
        messenger_.send(load(model_.edges[first_.direction], i - 1, 0).reversed(), least,
                        incoming_);
    }
  }

  HWY_INLINE V choose(int position, V previous) {
    const JumpCost<V> jump_cost = jump_cost_;
    const Edge<V> edge = load(model_.edges[first_.direction], position - 1, 0);
    const V* sums = sums_ + static_cast<std::size_t>(position) * count_;
    V jump = subtract(previous, edge.shift);
    const V least = tabulate(count_, incoming_, [&](int l) HWY_ATTR {
      const V cost = add(sums[l], jump_cost(edge, jump));
      jump = hn::Sub(jump, all<V>(1));
      return cost;
    });
    return label_of(least, incoming_, count_);
  }

  const LaneModel<V>& model_;
  const EdgePlanes<V>& crossing_edges_;
  const Plane<V>& labels_;
  const int count_;
  const int parity_;
  const Strip first_;
  /// The first again, if that is the last.
  const Strip second_;
  const JumpCost<V> jump_cost_;
  HardMessenger<V> messenger_;
  V* const sums_;
  V* const incoming_;
  V* const costs_;
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
