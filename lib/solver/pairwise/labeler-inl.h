// Labels the nodes one after another. Like a message, a label is left on the edges that lie ahead.

#if defined(NORMPROD_PAIRWISE_LABELER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_PAIRWISE_LABELER_INL_H
#undef NORMPROD_PAIRWISE_LABELER_INL_H
#else
#define NORMPROD_PAIRWISE_LABELER_INL_H
#endif

#include "pairwise/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::pairwise::HWY_NAMESPACE {

struct Labels {
  /// By position.
  Buffer<std::uint16_t> of_nodes;
  /// By slot: the label of the node that last passed.
  Buffer<std::uint16_t> on_edges;
};

/// The nodes that are still to come speak by their messages if `decodes`, and else by their labels.
template <class T, int width, bool backward, bool decodes>
HWY_NOINLINE void label_nodes(const Rows<T>& rows, const Schedule::Task& batches, Labels& labels,
                              Workspace& workspace) {
  using V = Vector<T>;
  const typename Stage<T, width>::Tag tag;
  const Side<backward> in(rows.model.schedule);
  const Side<!backward> out(rows.model.schedule);
  const Stage<T, width> scores(rows.labels, rows.size, rows.model.schedule.widest_batch, workspace);
  V* const by_label = workspace.take<V>(rows.labels);
  const std::size_t size = scores.row_size();
  const T* const costs = rows.costs.data();
  const T* const messages = rows.messages.data();
  const T* const weights = rows.weights.data();
  const Penalties<T>& penalties = rows.kind.penalties;
  const std::array tables{penalties.given(0, false), penalties.given(0, true)};
  const std::ptrdiff_t row_step = penalties.row_step();
  const auto cap = hn::Set(tag, rows.scaling.cap);
  std::uint16_t* const on_edges = labels.on_edges.data();

  const bool potts = rows.model.is_potts();
  const ReadAhead<T, backward> ahead(rows, size);
  const auto price = [&](std::size_t slot, bool other_is_earlier, std::size_t at) NORMPROD_INLINED {
    if (potts) {
      return hn::IfThenZeroElse(hn::Eq(hn::Iota(tag, at), hn::Set(tag, on_edges[slot])),
                                hn::Set(tag, weights[slot]));
    }
    const T* row =
        tables[std::signbit(weights[slot]) != other_is_earlier ? 1 : 0] + on_edges[slot] * row_step;
    return hn::Min(hn::Mul(hn::Abs(hn::Set(tag, weights[slot])), hn::LoadU(tag, row + at)), cap);
  };
  for_each_batch<backward>(batches, [&](Schedule::Batch batch) HWY_ATTR {
    const int first = batch.first;
    const int end = batch.end;
    for (std::size_t at = 0; at < size; at += width) {
      T* const pieces = scores.pieces(at);
      const auto score = [&](int position, auto arriving, auto leaving) NORMPROD_INLINED {
        if (at == 0) ahead.node(position);
        auto sum = hn::LoadU(tag, costs + position * size + at);
        for (int k = 0; k < arriving; ++k)
          sum = hn::Add(sum, price(in.slot(in.first(position) + k), !backward, at));
        for (int k = 0; k < leaving; ++k) {
          const std::size_t place = out.first(position) + k;
          if (decodes && at == 0) ahead.edge(place);
          sum = hn::Add(sum, decodes ? hn::LoadU(tag, messages + out.slot(place) * size + at)
                                     : price(out.slot(place), backward, at));
        }
        hn::StoreU(sum, tag, pieces + (position - first) * width);
      };
      for_each_node<backward>(batch, in, out, score);
    }
    for (int group = first; group < end; group += lane_count<V>) {
      const V best = label_of(scores.to_lanes(group - first, by_label), by_label, rows.labels);
      for (int position = group; position < std::min(group + lane_count<V>, end); ++position) {
        const auto label = static_cast<std::uint16_t>(numbers(&best)[position - group]);
        labels.of_nodes[position] = label;
        for (std::size_t k = out.first(position), stop = out.first(position + 1); k < stop; ++k)
          on_edges[out.slot(k)] = label;
      }
    }
  });
}

}  // namespace normprod::pairwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
