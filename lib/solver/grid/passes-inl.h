// Passes along a strip of chains: the heart of the grid solver.
//
// The costs θ are split between the column and the row through each pixel. Given the split all
// chains are independent, so strips run on any thread, in any order. Only the part that belongs to
// the direction about to pass is stored: the potentials.

#if defined(NORMPROD_GRID_PASSES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_PASSES_INL_H
#undef NORMPROD_GRID_PASSES_INL_H
#else
#define NORMPROD_GRID_PASSES_INL_H
#endif

#include <hwy/cache_control.h>

#include <utility>

#include "grid/lane_model-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// Everything that one pass leaves to the next, laid out for the direction about to pass.
#define PF 1
template <class V>
struct State {
  Volume<V> potentials;
  /// Under `trw` the last step; after any other pass, the last marginals.
  Volume<V> carried;
  /// See `Averaging`. Empty until it is first used.
  Volume<V> averages;
};

/// What a forward pass knows at one position.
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

/// Reads results off a forward pass, which pays nothing for this when it has no observer.
template <class V>
class Observer {
 public:
  virtual void visit(const Visit<V>& visit) = 0;
  /// The message about to go to the next position, as `Messenger::send` takes it.
  virtual void sending(const Edge<V>& /*edge*/, const V* /*source*/, V /*least*/) {}

 protected:
  ~Observer() = default;
};

template <class V>
class Pass {
 public:
  Pass(const LaneModel<V>& model, const Strip& strip, Messenger<V>& messenger, Workspace& workspace,
       Observer<V>* observer = nullptr)
      : model_(model),
        strip_(strip),
        labels_(model.shape.labels),
        room_(model.shape.room()),
        messenger_(messenger),
        source_(messenger.source()),
        observer_(observer),
        workspace_(workspace),
        incoming_(workspace.take<V>(room_)),
        marginal_(workspace.take<V>(room_)) {}

  /// Sends messages from the chains' ends to their starts, with `unary(position)` as the costs, and
  /// keeps them for `ahead`. The costs come from `upcoming`, which is prefetched. At T = 0, returns
  /// the sum of the chains' minima.
  template <class Unary>
  Exact backward(const Volume<V>& upcoming, const Unary& unary, bool sums = true) {
    ahead_ = workspace_.take_largest<V>(strip_.length * room_);
    fill(ahead(strip_.length - 1), labels_, all<V>(0));
    LaneTotals<V> minima;
    for (int i = strip_.length - 1; i >= 0; --i) {
      const V* costs = unary(i);
      const V* message = ahead(i);
      const int upcoming_position = soon_after(i, true);
      const V* soon = upcoming.at(strip_, upcoming_position);
      model_.edges[strip_.direction].prefetch(upcoming_position, strip_.first_chain);
      const V least = tabulate(labels_, source_, [=](int l) HWY_ATTR {
        hwy::Prefetch(soon + l);
        return add(costs[l], message[l]);
      });
      if (sums) minima.include(least);
      if (i > 0) messenger_.send(edge(i - 1).reversed(), least, ahead(i - 1));
    }
    return minima.of_first(strip_.chains);
  }

  /// The message that a position has from the rest of its chain.
  V* ahead(int position) const { return ahead_ + position * room_; }

  /// The `trw` update: see `Step`. The marginal gets the share `freshness` of the new average. At
  /// T = 0, returns the chains' minima for the split that lies between the two passes of an
  /// iteration: the columns' after the update, and the rows' before it.
  template <Averaging averaging>
  Exact hand_over(State<V>& state, const Step& step, double freshness, bool exact) {
    const Exact before = backward(
        state.potentials, [&](int i) { return state.potentials.at(strip_, i); },
        strip_.direction == rows);
    const bool round_trip = step.outward_share > 0;
    Observer<V>* reader = std::exchange(observer_, nullptr);
    if (round_trip) {
      give<Averaging::none>(state, {.keeps_messages = true, .turns = false}, step,
                            step.outward_share, 0, exact, nullptr);
    }
    const Walk walk{.returning = round_trip,
                    .sums = strip_.direction == columns,
                    .turns = !step.last || strip_.direction == columns,
                    .turns_averages = averaging != Averaging::none};
    return before + give<averaging>(state, walk, step, 1, freshness, exact, reader);
  }

  /// A `trw` pass that changes no potential, and carries the marginals.
  void look(State<V>& state) {
    backward(state.potentials, [&](int i) { return state.potentials.at(strip_, i); });
    along(state, {}, [&](int i, V least) HWY_ATTR {
      const V* potentials = state.potentials.at(strip_, i);
      V* carried = state.carried.at(strip_, i);
      for (int l = 0; l < labels_; ++l) carried[l] = subtract(marginal_[l], least);
      return tabulate(labels_, source_,
                      [&](int l) HWY_ATTR { return add(potentials[l], incoming_[l]); });
    });
  }

  /// The update for c_α = 1, in which a pixel sends each neighbour a share of its marginal less
  /// that neighbour's message. The potentials are θ plus the crossing chain's messages. `messages`
  /// holds one for each position, turned around by each half of the pass.
  HWY_FLATTEN void propagate(State<V>& state, Entropy entropy, V* messages) {
    ahead_ = messages;
    const V end_share = share(entropy, std::min(strip_.length - 1, 1));
    const V inner_share = share(entropy, 2);
    const auto share_at = [&](int i) HWY_ATTR {
      return i == 0 || i == strip_.length - 1 ? end_share : inner_share;
    };
    const auto send_share = [&](int i, V least, const V* returning) HWY_ATTR {
      const V own = share_at(i);
      return tabulate(labels_, source_, [&](int l) HWY_ATTR {
        return subtract(part(own, subtract(marginal_[l], least)), returning[l]);
      });
    };

    if (observer_ != nullptr) sent_back_ = workspace_.take_largest<V>(strip_.length * room_);
    // Slot i holds the message along edge i, in whichever direction it last went.
    for (int i = strip_.length - 1; i > 0; --i) {
      const int soon = soon_after(i - 1, true);
      for (int l = 0; l < labels_; ++l) {
        hwy::Prefetch(state.potentials.at(strip_, soon) + l);
        hwy::Prefetch(ahead(soon) + l);
      }
      const V* potentials = state.potentials.at(strip_, i);
      const V least = tabulate(labels_, marginal_, [&](int l) HWY_ATTR {
        return add(potentials[l], add(ahead(i - 1)[l], ahead(i)[l]));
      });
      messenger_.send(edge(i - 1).reversed(), send_share(i, least, ahead(i - 1)), ahead(i - 1));
      if (sent_back_ != nullptr)
        std::copy_n(numbers(source_), labels_ * side, numbers(sent_back_ + i * room_));
    }
    along(state, {}, share_at, [&](int i, V least) HWY_ATTR {
      V* potentials = state.potentials.at(strip_, i);
      V* carried = state.carried.at(strip_, i);
      const V* costs = model_.half_costs.at(strip_, i);
      for (int l = 0; l < labels_; ++l) {
        hwy::Prefetch(costs + l);  // For `turn_tile`.
        carried[l] = subtract(marginal_[l], least);
        // θ less this is θ plus both messages: what the crossing chain needs.
        potentials[l] = subtract(all<V>(0), add(incoming_[l], ahead(i)[l]));
      }
      if (i > 0) std::copy_n(numbers(incoming_), labels_ * side, numbers(ahead(i - 1)));
      return send_share(i, least, ahead(i));
    });
  }

 private:
  static constexpr int side = lane_count<V>;

  struct Walk {
    /// From the chains' ends to their starts.
    bool returning = false;
    /// Leave this walk's messages in `ahead`, for one that returns.
    bool keeps_messages = false;
    bool sums = false;
    bool turns = true;
    bool turns_averages = false;
  };

  HWY_INLINE Edge<V> edge(int position) const {
    return model_.edges[strip_.direction].load(position, strip_.first_chain);
  }

  HWY_INLINE const V* edge_marginal(int position) const {
    if (sent_back_ == nullptr || position == 0) return nullptr;
    V* sum = sent_back_ + position * room_;
    for (int l = 0; l < labels_; ++l) sum[l] = add(sum[l], incoming_[l]);
    return sum;
  }

  /// c_α / ĉ_i of pixels with this many neighbours along their chain.
  V share(Entropy entropy, int neighbours) const {
    const int last_chain = model_.tiling.chains(strip_.direction) - 1;
    V shares;
    for (int lane = 0; lane < side; ++lane) {
      const int chain = strip_.first_chain + lane;
      const int degree = neighbours + (chain > 0) + (chain < last_chain);
      numbers(&shares)[lane] =
          as_fraction<V>(entropy == Entropy::uniform ? 1.0 / std::max(degree, 1) : 1.0);
    }
    return shares;
  }

  /// One walk of `hand_over`, whose steps are `share` of the marginals.
  template <Averaging averaging>
  HWY_NOINLINE HWY_FLATTEN Exact give(State<V>& state, const Walk walk, const Step& step,
                                      double share, double freshness, bool exact,
                                      Observer<V>* reader) {
    const V gain = fraction<V>(step.gain);
    const V own = fraction<V>(share);
    const V fresh = fraction<V>(freshness);
    // On the way back, the stored steps are this pass's own: they add up, and give no momentum.
    const V momentum = fraction<V>(walk.returning ? 0 : step.momentum);
    const auto adds_up = hn::Eq(all<V>(walk.returning), all<V>(1));
    return along(state, walk, [&](int i, V least) HWY_ATTR {
      V* potentials = state.potentials.at(strip_, i);
      V* steps = state.carried.at(strip_, i);
      V* averages = averaging != Averaging::none ? state.averages.at(strip_, i) : nullptr;
      const V* marginal = marginal_;
      const V* incoming = incoming_;
      const V* next_steps = state.carried.at(strip_, soon_after(i, walk.returning));
      const V* costs = walk.turns ? model_.half_costs.at(strip_, i) : steps;
      const V least_source = tabulate(labels_, source_, [=](int l) HWY_ATTR {
        hwy::Prefetch(costs + l);  // For `turn_tile`.
        hwy::Prefetch(next_steps + l);
        V surplus = subtract(marginal[l], least);
        if constexpr (averaging != Averaging::none) {
          const V deviation = subtract(surplus, averages[l]);
          averages[l] = add(averages[l], part(fresh, deviation));
          if constexpr (averaging == Averaging::for_beliefs) surplus = deviation;
        }
        // Keeping the step before its gain keeps its last bits: rounded, it would never die out.
        const V stored = steps[l];
        const V given = subtract(part(own, surplus), part(momentum, stored));
        const V rest = subtract(potentials[l], part(gain, given));
        const V kept = exact ? whole_units(rest) : within_ceiling(rest);
        steps[l] = hn::IfThenElse(adds_up, add(given, stored), given);
        potentials[l] = kept;
        return add(kept, incoming[l]);
      });
      if (reader == nullptr) return least_source;
      if constexpr (averaging == Averaging::for_labels) {
        least = tabulate(labels_, marginal_, [=](int l) HWY_ATTR { return averages[l]; });
      }
      reader->visit({i, marginal_, least, fraction<V>(1)});
      return least_source;
    });
  }

  /// Walks along the chains, towards the messages in `ahead`. `update(position, least)` acts on the
  /// marginal, fills the source of the next message and returns its minimum. At T = 0 those add up
  /// to the chains'.
  template <class Share, class Update>
  HWY_INLINE Exact along(State<V>& state, const Walk walk, const Share& share_at,
                         const Update& update) {
    fill(incoming_, labels_, all<V>(0));
    LaneTotals<V> minima;
    for (int left = strip_.length - 1; left >= 0; --left) {
      const int i = walk.returning ? left : strip_.length - 1 - left;
      const V* potentials = state.potentials.at(strip_, i);
      const V* incoming = incoming_;
      V* facing = ahead(i);
      const V* soon[] = {state.potentials.at(strip_, soon_after(i, true)),
                         ahead(soon_after(i, true))};
      const V least_marginal = tabulate(labels_, marginal_, [=](int l) HWY_ATTR {
        const V marginal = add(potentials[l], add(incoming[l], facing[l]));
        if (walk.keeps_messages) facing[l] = incoming[l];
        // Processors foresee only a rising walk.
        if (walk.returning) {
          for (const V* array : soon) hwy::Prefetch(array + l);
        }
        return marginal;
      });
      if (observer_ != nullptr) {
        observer_->visit({i, marginal_, least_marginal, share_at(i), edge_marginal(i)});
      }
      const V least = update(i, least_marginal);
      if (walk.sums) minima.include(least);
      if (left > 0) {
        const Edge<V> next = walk.returning ? edge(i - 1).reversed() : edge(i);
        if (observer_ != nullptr) observer_->sending(next, source_, least);
        messenger_.send(next, least, incoming_);
      }
      if (walk.turns && (left == 0 || (walk.returning ? i : i + 1) % side == 0)) {
        turn_tile(state, i / side * side, walk.turns_averages);
      }
    }
    return minima.of_first(strip_.chains);
  }

  template <class Update>
  HWY_INLINE Exact along(State<V>& state, const Walk walk, const Update& update) {
    return along(
        state, walk, [](int) HWY_ATTR { return fraction<V>(1); }, update);
  }

  /// A position far enough on to cover the latency of memory.
  HWY_INLINE int soon_after(int position, bool backward) const {
    return backward ? std::max(position - lookahead_, 0)
                    : std::min(position + lookahead_, strip_.length - 1);
  }

  /// Readies a finished tile for the crossing chains, whose potentials are the rest of θ.
  HWY_NOINLINE void turn_tile(State<V>& state, int position, bool with_averages) const {
    const V* costs = model_.half_costs.at(strip_, position);
    V* potentials = state.potentials.at(strip_, position);
    const std::size_t stride = model_.half_costs.stride();
    if (strip_.direction == columns) {
      transpose_tile<V>(
          labels_, stride,
          [=](std::size_t at) HWY_ATTR { return rest_of(costs[at], potentials[at]); },
          [=](std::size_t at, V rest) HWY_ATTR { potentials[at] = rest; });
    } else {
      transpose_tile<V>(
          labels_, stride, [=](std::size_t at) HWY_ATTR { return potentials[at]; },
          [=](std::size_t at, V kept) HWY_ATTR { potentials[at] = rest_of(costs[at], kept); });
    }
    for (Volume<V>* volume : {&state.carried, &state.averages}) {
      if (volume == &state.averages && !with_averages) break;
      V* tile = volume->at(strip_, position);
      transpose_tile(labels_, stride, tile, tile);
    }
  }

  const LaneModel<V>& model_;
  const Strip strip_;
  const int labels_;
  const std::size_t room_;
  Messenger<V>& messenger_;
  V* const source_;
  Observer<V>* observer_;
  Workspace& workspace_;
  V* const incoming_;
  V* const marginal_;
  V* ahead_ = nullptr;
  /// For the observer of `propagate`: each position's source on the way back.
  V* sent_back_ = nullptr;
  const int lookahead_ = std::max(1, 64 / labels_);
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
