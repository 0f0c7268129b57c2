// Walks along a strip of chains: the heart of the grid solver.
//
// The costs θ are split between the column and the row through each pixel. Given the split all
// chains are independent, so strips run on any thread, in any order. Only the part that belongs to
// the direction about to pass is stored: the potentials.

#if defined(NORMPROD_GRID_WALKER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_WALKER_INL_H
#undef NORMPROD_GRID_WALKER_INL_H
#else
#define NORMPROD_GRID_WALKER_INL_H
#endif

#include <hwy/cache_control.h>

#include <utility>

#include "grid/layout/lane_model-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// Everything that one pass leaves to the next, laid out for the direction about to pass.
template <class V>
struct State {
  Volume<V> potentials;
  /// Under `trw` the last step; after any other pass, the last marginals.
  Volume<V> carried;
  /// See `Averaging`. Empty until it is first used.
  Volume<V> averages;
};

/// What a pass knows at one position.
template <class V>
struct Visit {
  int position = 0;
  /// Costs, up to a constant, and their minimum.
  const V* marginal = nullptr;
  V least;
  /// The belief is proportional to exp(−share × marginal / T).
  V share;
  /// What the edge that leads here makes of this pixel, at a share of 1. Only set where that can
  /// differ from its belief.
  const V* edge_marginal = nullptr;
};

/// Reads results off a pass, which pays nothing for this when it has no observer.
template <class V>
class Observer {
 public:
  virtual void visit(const Visit<V>& visit) = 0;
  /// The message about to go to the next position, as `Messenger::send` takes it.
  virtual void sending(const Edge<V>& /*edge*/, const V* /*source*/, V /*least*/) {}

 protected:
  ~Observer() = default;
};

/// Readies a finished tile for the crossing chains, whose potentials are the rest of θ.
template <class V>
HWY_NOINLINE void turn_tile(const LaneModel<V>& model, State<V>& state, const Strip& strip,
                            int position, bool with_averages) {
  const int labels = model.shape.labels;
  const V* costs = model.half_costs.at(strip, position);
  V* potentials = state.potentials.at(strip, position);
  const std::size_t stride = model.half_costs.stride();
  if (strip.direction == columns) {
    transpose_tile<V>(
        labels, stride, [=](std::size_t at) HWY_ATTR { return rest_of(costs[at], potentials[at]); },
        [=](std::size_t at, V rest) HWY_ATTR { potentials[at] = rest; });
  } else {
    transpose_tile<V>(
        labels, stride, [=](std::size_t at) HWY_ATTR { return potentials[at]; },
        [=](std::size_t at, V kept) HWY_ATTR { potentials[at] = rest_of(costs[at], kept); });
  }
  for (Volume<V>* volume : {&state.carried, &state.averages}) {
    if (volume == &state.averages && !with_averages) break;
    V* tile = volume->at(strip, position);
    transpose_tile(labels, stride, tile, tile);
  }
}

struct Walk {
  /// From the chains' ends to their starts.
  bool returning = false;
  /// Leave this walk's messages in `ahead`, for one that returns.
  bool keeps_messages = false;
  /// Add up the chains' minima.
  bool sums = false;
  /// Ready each finished tile for the crossing chains.
  bool turns = true;
  bool turns_averages = false;
};

template <class V>
class Walker {
 public:
  Walker(const LaneModel<V>& grid, const Strip& chains, Messenger<V>& sender, Workspace& memory)
      : model(grid),
        strip(chains),
        labels(grid.shape.labels),
        room(grid.shape.room()),
        messenger(sender),
        workspace(memory),
        source(sender.source()),
        incoming(memory.take<V>(room)),
        marginal(memory.take<V>(room)) {}

  /// Sends messages from the chains' ends to their starts, with `unary(position)` as the costs, and
  /// keeps them for `ahead`. The costs come from `upcoming`, which is prefetched. At T = 0, returns
  /// the sum of the chains' minima.
  template <class Unary>
  Exact backward(const Volume<V>& upcoming, const Unary& unary, bool sums = true) {
    messages = workspace.template take_largest<V>(strip.length * room);
    fill(ahead(strip.length - 1), labels, all<V>(0));
    LaneTotals<V> minima;
    for (int i = strip.length - 1; i >= 0; --i) {
      const V* costs = unary(i);
      const V* message = ahead(i);
      const int upcoming_position = soon_after(i, true);
      const V* soon = upcoming.at(strip, upcoming_position);
      model.edges[strip.direction].prefetch(upcoming_position, strip.first_chain);
      const V least = tabulate(labels, source, [=](int l) HWY_ATTR {
        hwy::Prefetch(soon + l);
        return add(costs[l], message[l]);
      });
      if (sums) minima.include(least);
      if (i > 0) messenger.send(edge(i - 1).reversed(), least, ahead(i - 1));
    }
    return minima.of_first(strip.chains);
  }

  /// The message that a position has from the rest of its chain.
  V* ahead(int position) const { return messages + position * room; }

  HWY_INLINE Edge<V> edge(int position) const {
    return model.edges[strip.direction].load(position, strip.first_chain);
  }

  /// Walks along the chains, towards the messages in `ahead`. `update(position, least)` acts on the
  /// marginal, fills the source of the next message and returns its minimum. At T = 0 those add up
  /// to the chains'. An `observer` is shown each message.
  template <class Update>
  HWY_INLINE Exact along(State<V>& state, const Walk walk, Observer<V>* observer,
                         const Update& update) {
    fill(incoming, labels, all<V>(0));
    LaneTotals<V> minima;
    for (int left = strip.length - 1; left >= 0; --left) {
      const int i = walk.returning ? left : strip.length - 1 - left;
      const V* potentials = state.potentials.at(strip, i);
      const V* behind = incoming;
      V* facing = ahead(i);
      const V* soon[] = {state.potentials.at(strip, soon_after(i, true)),
                         ahead(soon_after(i, true))};
      const V least_marginal = tabulate(labels, marginal, [=](int l) HWY_ATTR {
        const V sum = add(potentials[l], add(behind[l], facing[l]));
        if (walk.keeps_messages) facing[l] = behind[l];
        // Processors foresee only a rising walk.
        if (walk.returning) {
          for (const V* array : soon) hwy::Prefetch(array + l);
        }
        return sum;
      });
      const V least = update(i, least_marginal);
      if (walk.sums) minima.include(least);
      if (left > 0) {
        const Edge<V> next = walk.returning ? edge(i - 1).reversed() : edge(i);
        if (observer != nullptr) observer->sending(next, source, least);
        messenger.send(next, least, incoming);
      }
      if (walk.turns && (left == 0 || (walk.returning ? i : i + 1) % side == 0)) {
        turn_tile(model, state, strip, i / side * side, walk.turns_averages);
      }
    }
    return minima.of_first(strip.chains);
  }

  /// A position far enough on to cover the latency of memory.
  HWY_INLINE int soon_after(int position, bool backward) const {
    return backward ? std::max(position - lookahead_, 0)
                    : std::min(position + lookahead_, strip.length - 1);
  }

  const LaneModel<V>& model;
  const Strip strip;
  const int labels;
  const std::size_t room;
  Messenger<V>& messenger;
  Workspace& workspace;
  V* const source;
  V* const incoming;
  V* const marginal;
  /// See `ahead`. Set by `backward`.
  V* messages = nullptr;

 private:
  static constexpr int side = lane_count<V>;

  const int lookahead_ = std::max(1, 64 / labels);
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
