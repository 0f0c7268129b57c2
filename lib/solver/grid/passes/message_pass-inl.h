// Passes under `bethe` and `uniform`, which keep a message for each edge.

#if defined(NORMPROD_GRID_MESSAGE_PASS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_MESSAGE_PASS_INL_H
#undef NORMPROD_GRID_MESSAGE_PASS_INL_H
#else
#define NORMPROD_GRID_MESSAGE_PASS_INL_H
#endif

#include "grid/passes/walker-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// c_α / ĉ_i of pixels with this many neighbours along their chain.
template <class V>
V pixel_share(const Walker<V>& walker, Entropy entropy, int neighbours) {
  const int last_chain = walker.model.tiling.chains(walker.strip.direction) - 1;
  V shares;
  for (int lane = 0; lane < lane_count<V>; ++lane) {
    const int chain = walker.strip.first_chain + lane;
    const int degree = neighbours + (chain > 0) + (chain < last_chain);
    numbers(&shares)[lane] =
        as_fraction<V>(entropy == Entropy::uniform ? 1.0 / std::max(degree, 1) : 1.0);
  }
  return shares;
}

/// The update for c_α = 1, in which a pixel sends each neighbour a share of its marginal less
/// that neighbour's message. The potentials are θ plus the crossing chain's messages. `messages`
/// holds one for each position, turned around by each half of the pass.
template <class V>
HWY_FLATTEN void propagate(Walker<V>& walker, State<V>& state, Entropy entropy, V* messages,
                           std::type_identity_t<Observer<V>>* observer) {
  const int count = walker.labels * lane_count<V>;
  walker.messages = messages;
  const V end_share = pixel_share(walker, entropy, std::min(walker.strip.length - 1, 1));
  const V inner_share = pixel_share(walker, entropy, 2);
  const auto share_at = [&](int i) HWY_ATTR {
    return i == 0 || i == walker.strip.length - 1 ? end_share : inner_share;
  };
  const auto send_share = [&](int i, V least, const V* returning) HWY_ATTR {
    const V own = share_at(i);
    return tabulate(walker.labels, walker.source, [&](int l) HWY_ATTR {
      return subtract(part(own, subtract(walker.marginal[l], least)), returning[l]);
    });
  };

  // What each position sent back, plus what then comes to it, is its edge's marginal.
  V* edge_marginals =
      observer == nullptr
          ? nullptr
          : walker.workspace.template take_largest<V>(walker.strip.length * walker.room);
  // Slot i holds the message along edge i, in whichever direction it last went.
  for (int i = walker.strip.length - 1; i > 0; --i) {
    const int soon = walker.soon_after(i - 1, true);
    for (int l = 0; l < walker.labels; ++l) {
      hwy::Prefetch(state.potentials.at(walker.strip, soon) + l);
      hwy::Prefetch(walker.ahead(soon) + l);
    }
    const V* potentials = state.potentials.at(walker.strip, i);
    const V least = tabulate(walker.labels, walker.marginal, [&](int l) HWY_ATTR {
      return add(potentials[l], add(walker.ahead(i - 1)[l], walker.ahead(i)[l]));
    });
    walker.messenger.send(walker.edge(i - 1).reversed(), send_share(i, least, walker.ahead(i - 1)),
                          walker.ahead(i - 1));
    if (observer != nullptr) {
      std::copy_n(numbers(walker.source), count, numbers(edge_marginals + i * walker.room));
    }
  }
  walker.along(state, {}, observer, [&](int i, V least) HWY_ATTR {
    if (observer != nullptr) {
      V* edge_marginal = i > 0 ? edge_marginals + i * walker.room : nullptr;
      for (int l = 0; i > 0 && l < walker.labels; ++l)
        edge_marginal[l] = add(edge_marginal[l], walker.incoming[l]);
      observer->visit({i, walker.marginal, least, share_at(i), edge_marginal});
    }
    V* potentials = state.potentials.at(walker.strip, i);
    V* carried = state.carried.at(walker.strip, i);
    const V* costs = walker.model.half_costs.at(walker.strip, i);
    for (int l = 0; l < walker.labels; ++l) {
      hwy::Prefetch(costs + l);  // For `turn_tile`.
      carried[l] = subtract(walker.marginal[l], least);
      // θ less this is θ plus both messages: what the crossing chain needs.
      potentials[l] = subtract(all<V>(0), add(walker.incoming[l], walker.ahead(i)[l]));
    }
    if (i > 0) std::copy_n(numbers(walker.incoming), count, numbers(walker.ahead(i - 1)));
    return send_share(i, least, walker.ahead(i));
  });
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
