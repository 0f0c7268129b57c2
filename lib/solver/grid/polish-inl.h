// Exact moves on a labeling: every other chain takes its best labels, given its neighbours'.

#if defined(NORMPROD_GRID_POLISH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_POLISH_INL_H
#undef NORMPROD_GRID_POLISH_INL_H
#else
#define NORMPROD_GRID_POLISH_INL_H
#endif

#include "grid/passes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// Relabels those chains of a strip whose index has the given parity, from `labels` into
/// `polished`. Both, like `crossing_edges`, are laid out for the strip's direction.
template <class V>
void polish_strip(const LaneModel<V>& model, const EdgePlanes<V>& crossing_edges,
                  const Plane<V>& labels, int parity, const Strip& strip, Workspace& workspace,
                  Plane<V>& polished) {
  const int count = model.shape.labels;
  const int chain = strip.first_chain;
  const JumpCost<V> jump_cost(model.shape);
  // What label l costs beside a neighbour whose label, counted in this pixel's window, is `other`.
  const auto beside = [=](const Edge<V>& edge, V other, int l)
                          HWY_ATTR { return jump_cost(edge, subtract(other, all<V>(l))); };
  // Sums that start from the bottom of the lanes' range have room for all four edges.
  const V floor = all<V>(-ceiling(precision_of<V>));

  HardMessenger<V> messenger(model.shape, workspace);
  Pass<V> pass(model, strip, messenger, workspace);
  RowReader<V> reader(model, strip, workspace);
  V* unary = workspace.take<V>(count);
  pass.template backward<true>(model.costs, [&](int i) HWY_ATTR {
    const auto tile_at = [&](int first, V*) { return model.costs.at(strip, first); };
    const V* costs = strip.direction == rows ? reader.at(i, tile_at) : model.costs.at(strip, i);
    const Edge<V> before = crossing_edges.load(i, chain - 1);
    const Edge<V> after = crossing_edges.load(i, chain);
    const V label_before = subtract(labels.load(i, chain - 1), before.shift);
    const V label_after = add(labels.load(i, chain + 1), after.shift);
    for (int l = 0; l < count; ++l) {
      unary[l] = add(add(add(floor, costs[l]), beside(before, label_before, l)),
                     beside(after, label_after, l));
    }
    return unary;
  });

  V moving;
  for (int lane = 0; lane < lane_count<V>; ++lane)
    numbers(&moving)[lane] = (chain + lane) % 2 == parity;
  V chosen = all<V>(0);
  for (int i = 0; i < strip.length; ++i) {
    const Edge<V> edge = model.edges[strip.direction].load(i - 1, chain);
    const V previous = subtract(chosen, edge.shift);
    const V* sums = pass.ahead(i);
    const V least = tabulate(
        count, unary, [&](int l) HWY_ATTR { return add(sums[l], beside(edge, previous, l)); });
    chosen = label_of(least, unary, count);
    polished.store(i, chain,
                   hn::IfThenElse(hn::Eq(moving, all<V>(1)), chosen, labels.load(i, chain)));
  }
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
