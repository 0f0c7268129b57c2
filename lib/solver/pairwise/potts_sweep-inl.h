// One task of TRW-S under a Potts penalty. Such a message needs only its row's minimum, so this
// saves `LaneSweep`'s transpositions, which are half of its work. The numbers are the same.

#if defined(NORMPROD_PAIRWISE_POTTS_SWEEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_PAIRWISE_POTTS_SWEEP_INL_H
#undef NORMPROD_PAIRWISE_POTTS_SWEEP_INL_H
#else
#define NORMPROD_PAIRWISE_POTTS_SWEEP_INL_H
#endif

#include "pairwise/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::pairwise::HWY_NAMESPACE {

/// Only a forward sweep works out the dual, and takes readings.
template <class T, int width, bool backward>
class PottsSweep {
 public:
  PottsSweep(Rows<T>& rows, const Sweep& sweep, Workspace& workspace)
      : rows_(rows),
        sweep_(sweep),
        beliefs_(rows.labels, rows.size, rows.model.schedule.widest_batch, workspace),
        by_label_(workspace.take<V>(rows.labels)),
        given_(workspace.take<T>(rows.size)) {}

  SweepSums run(const Schedule::Task& batches) {
    SweepSums sums;
    for_each_batch<backward>(batches, [&](Schedule::Batch batch) HWY_ATTR {
      if (!backward && sweep_.momentum) rows_.template extrapolate<width>(batch, *sweep_.momentum);
      sums.whole += beliefs_.row_size() == width ? send<true>(batch) : send<false>(batch);
      for (int first = batch.first; !backward && sweep_.readings != nullptr && first < batch.end;
           first += lanes) {
        const V least = beliefs_.to_lanes(first - batch.first, by_label_);
        rows_.read_contests(first, std::min(batch.end - first, lanes), by_label_, least, all<V>(1),
                            *sweep_.readings);
      }
    });
    return sums;
  }

 private:
  using V = Vector<T>;
  static constexpr int lanes = lane_count<V>;

  /// Returns the batch's terms of the dual. A row is one last piece, and perhaps others before it.
  template <bool one_piece>
  HWY_NOINLINE Exact send(Schedule::Batch batch) {
    const typename Stage<T, width>::Tag tag;
    const Side<backward> in(rows_.model.schedule);
    const Side<!backward> out(rows_.model.schedule);
    const std::size_t size = one_piece ? width : rows_.size;
    const std::size_t last = size - width;
    const ReadAhead<T, backward> ahead(rows_, size);
    const Stage<T, width> beliefs = beliefs_;
    const T* const costs = rows_.costs.data();
    const T* const weights = rows_.weights.data();
    T* const messages = rows_.messages.data();
    T* const given = given_;
    const auto highest = hn::Set(tag, hn::GetLane(top<V>()));
    // Keeps the lanes past the last label out of every minimum.
    const auto padding = hn::IfThenZeroElse(hn::FirstN(tag, rows_.labels - last), highest);
    const bool reads = !backward && sweep_.readings != nullptr;
    // A node's edges then share a cache line or two.
    constexpr bool narrow = width * sizeof(T) <= 16;
    std::conditional_t<sizeof(T) == 8, Exact, std::int64_t> dual = 0;
    const auto visit = [&](int position, auto arriving, auto leaving) NORMPROD_INLINED {
      const std::size_t first_in = in.first(position);
      const std::size_t first_out = out.first(position);
      const auto portion = hn::Set(tag, 1 / static_cast<T>(std::max<int>({arriving, leaving, 1})));
      ahead.node(position);
      auto kept = highest;
      const auto give = [&](std::size_t at, auto unused) NORMPROD_INLINED {
        const auto message = [=](std::size_t slot)
                                 HWY_ATTR { return hn::LoadU(tag, messages + slot * size + at); };
        auto belief = hn::LoadU(tag, costs + position * size + at);
        for (int k = 0; k < arriving; ++k) belief = hn::Add(belief, message(in.slot(first_in + k)));
        for (int k = 0; k < leaving; ++k)
          belief = hn::Add(belief, message(out.slot(first_out + k)));
        if (reads) hn::StoreU(belief, tag, beliefs.pieces(at) + (position - batch.first) * width);
        const auto part = hn::Round(hn::Mul(belief, portion));
        const auto rest = hn::NegMulAdd(part, hn::Set(tag, static_cast<T>(leaving)), belief);
        kept = hn::Min(kept, hn::Add(rest, unused));
        return hn::Add(part, unused);
      };
      for (std::size_t at = 0; at < last; at += width)
        hn::StoreU(give(at, hn::Zero(tag)), tag, given + at);
      const auto last_given = give(last, padding);

      auto terms = hn::MinOfLanes(tag, kept);
      for (int k = 0; k < leaving; ++k) {
        if (k == 0 || !narrow) ahead.edge(first_out + k);
        const std::size_t slot = out.slot(first_out + k);
        T* const message = messages + slot * size;
        const auto weight = hn::Set(tag, weights[slot]);
        const auto source = [=](std::size_t at) HWY_ATTR {
          return hn::Sub(hn::LoadU(tag, given + at), hn::LoadU(tag, message + at));
        };
        const auto last_source = hn::Sub(last_given, hn::LoadU(tag, message + last));
        auto least = last_source;
        for (std::size_t at = 0; at < last; at += width) least = hn::Min(least, source(at));
        least = hn::MinOfLanes(tag, least);
        for (std::size_t at = 0; at < last; at += width)
          hn::StoreU(hn::Min(hn::Sub(source(at), least), weight), tag, message + at);
        hn::StoreU(hn::Min(hn::Sub(last_source, least), weight), tag, message + last);
        terms = hn::Add(terms, least);
      }
      if (!backward) dual += static_cast<std::int64_t>(hn::GetLane(terms));
    };
    for_each_node<backward>(batch, in, out, visit);
    return dual;
  }

  Rows<T>& rows_;
  const Sweep& sweep_;
  const Stage<T, width> beliefs_;
  V* const by_label_;
  /// What a node gives to each of its edges.
  T* const given_;
};

}  // namespace normprod::pairwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
