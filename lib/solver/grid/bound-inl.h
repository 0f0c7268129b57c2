// The lower bound that any state proves: split θ in two, and add up the minima of all chains.

#if defined(NORMPROD_GRID_BOUND_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_BOUND_INL_H
#undef NORMPROD_GRID_BOUND_INL_H
#else
#define NORMPROD_GRID_BOUND_INL_H
#endif

#include "grid/passes-inl.h"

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
  Pass<V> pass(model, strip, messenger, workspace);

  if (strip.direction == columns) {
    V* unary = workspace.take<V>(labels);
    return pass.backward(state.potentials, [&](int i) HWY_ATTR {
      const V* potentials = state.potentials.at(strip, i);
      const V* marginals = state.carried.at(strip, i);
      for (int l = 0; l < labels; ++l) unary[l] = columns_part(potentials[l], marginals[l]);
      return unary;
    });
  }
  const auto rows_part = [&](int position, V* tile) HWY_ATTR {
    const V* costs = model.costs.at(strip, position);
    const V* potentials = state.potentials.at(strip, position);
    const V* marginals = state.carried.at(strip, position);
    for (int row = 0; row < lane_count<V>; ++row) {
      const std::size_t first = row * model.costs.stride();
      for (std::size_t at = first; at < first + labels; ++at) {
        tile[at] = subtract(costs[at], columns_part(potentials[at], marginals[at]));
      }
    }
    return tile;
  };
  RowReader<V> reader(model, strip, workspace);
  return pass.backward(state.potentials, [&](int i) HWY_ATTR { return reader.at(i, rows_part); });
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
