// The lower bound that any state proves: split θ in two, and add up the minima of all chains.

#if defined(NORMPROD_GRID_BOUND_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_BOUND_INL_H
#undef NORMPROD_GRID_BOUND_INL_H
#else
#define NORMPROD_GRID_BOUND_INL_H
#endif

#include "grid/passes/walker-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// The columns get their potentials less `marginal_share` of the carried marginals, in whole units,
/// and the rows the rest. Returns the sum of this strip's minima.
template <class V>
Exact chain_minima(const LaneModel<V>& model, const State<V>& state, double marginal_share,
                   const Strip& strip, Workspace& workspace) {
  const int labels = model.shape.labels;
  const V share = fraction<V>(marginal_share);
  const auto columns_part = [=](V potential, V marginal) HWY_ATTR {
    return whole_units(subtract(potential, part(share, marginal)));
  };
  HardMessenger<V> messenger(model.shape, workspace);
  Walker<V> walker(model, strip, messenger, workspace);

  if (strip.direction == columns) {
    V* unary = workspace.take<V>(labels);
    return walker.backward(state.potentials, [&](int i) HWY_ATTR {
      const V* potentials = state.potentials.at(strip, i);
      const V* marginals = state.carried.at(strip, i);
      for (int l = 0; l < labels; ++l) unary[l] = columns_part(potentials[l], marginals[l]);
      return unary;
    });
  }
  // The volumes are laid out for the columns, so the rows' part is turned tile by tile.
  constexpr int side = lane_count<V>;
  const std::size_t stride = model.half_costs.stride();
  V* tile = workspace.take<V>(stride * side);
  return walker.backward(state.potentials, [&](int i) HWY_ATTR {
    if (i + 1 == strip.length || i % side == side - 1) {
      const V* costs = model.half_costs.at(strip, i / side * side);
      const V* potentials = state.potentials.at(strip, i / side * side);
      const V* marginals = state.carried.at(strip, i / side * side);
      transpose_tile<V>(
          labels, stride,
          [=](std::size_t at)
              HWY_ATTR { return rest_of(costs[at], columns_part(potentials[at], marginals[at])); },
          [=](std::size_t at, V rest) HWY_ATTR { tile[at] = rest; });
    }
    return tile + i % side * stride;
  });
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
