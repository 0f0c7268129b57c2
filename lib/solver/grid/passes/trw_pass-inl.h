// Passes under `trw`, in which rows and columns split θ and hand each other their slack.

#if defined(NORMPROD_GRID_TRW_PASS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_TRW_PASS_INL_H
#undef NORMPROD_GRID_TRW_PASS_INL_H
#else
#define NORMPROD_GRID_TRW_PASS_INL_H
#endif

#include "grid/passes/walker-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// One walk of `reparametrise`, whose steps are `share` of the marginals.
template <Averaging averaging, class V>
HWY_NOINLINE HWY_FLATTEN Exact shift_costs(Walker<V>& walker, State<V>& state, const Walk walk,
                                           const Step& step, double share, double freshness,
                                           bool exact, Observer<V>* reader) {
  const V gain = fraction<V>(step.gain);
  const V own = fraction<V>(share);
  const V fresh = fraction<V>(freshness);
  // On the way back, the stored steps are this pass's own: they add up, and give no momentum.
  const V momentum = fraction<V>(walk.returning ? 0 : step.momentum);
  const auto adds_up = hn::Eq(all<V>(walk.returning), all<V>(1));
  return walker.along(state, walk, nullptr, [&](int i, V least) HWY_ATTR {
    V* potentials = state.potentials.at(walker.strip, i);
    V* steps = state.carried.at(walker.strip, i);
    V* averages = averaging != Averaging::none ? state.averages.at(walker.strip, i) : nullptr;
    const V* marginal = walker.marginal;
    const V* incoming = walker.incoming;
    const V* next_steps = state.carried.at(walker.strip, walker.soon_after(i, walk.returning));
    const V* costs = walk.turns ? walker.model.half_costs.at(walker.strip, i) : steps;
    const V least_source = tabulate(walker.labels, walker.source, [=](int l) HWY_ATTR {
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
      least = tabulate(walker.labels, walker.marginal, [=](int l) HWY_ATTR { return averages[l]; });
    }
    reader->visit({i, walker.marginal, least, fraction<V>(1)});
    return least_source;
  });
}

/// The `trw` update: see `Step`. The marginal gets the share `freshness` of the new average. At
/// T = 0, returns the chains' minima for the split that lies between the two passes of an
/// iteration: the columns' after the update, and the rows' before it.
template <Averaging averaging, class V>
Exact reparametrise(Walker<V>& walker, State<V>& state, const Step& step, double freshness,
                    bool exact, std::type_identity_t<Observer<V>>* reader) {
  const Exact before = walker.backward(
      state.potentials, [&](int i) { return state.potentials.at(walker.strip, i); },
      walker.strip.direction == rows);
  const bool round_trip = step.outward_share > 0;
  if (round_trip) {
    shift_costs<Averaging::none, V>(walker, state, {.keeps_messages = true, .turns = false}, step,
                                    step.outward_share, 0, exact, nullptr);
  }
  const Walk walk{.returning = round_trip,
                  .sums = walker.strip.direction == columns,
                  .turns = !step.last || walker.strip.direction == columns,
                  .turns_averages = averaging != Averaging::none};
  return before + shift_costs<averaging>(walker, state, walk, step, 1, freshness, exact, reader);
}

/// A `trw` pass that changes no potential, and carries the marginals.
template <class V>
void look(Walker<V>& walker, State<V>& state, Observer<V>& observer) {
  walker.backward(
      state.potentials, [&](int i) { return state.potentials.at(walker.strip, i); }, false);
  walker.along(state, {}, &observer, [&](int i, V least) HWY_ATTR {
    observer.visit({i, walker.marginal, least, fraction<V>(1)});
    const V* potentials = state.potentials.at(walker.strip, i);
    V* carried = state.carried.at(walker.strip, i);
    for (int l = 0; l < walker.labels; ++l) carried[l] = subtract(walker.marginal[l], least);
    return tabulate(walker.labels, walker.source,
                    [&](int l) HWY_ATTR { return add(potentials[l], walker.incoming[l]); });
  });
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
