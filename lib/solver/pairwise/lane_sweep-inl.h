// One task of any sweep. For each batch, it sums the nodes' beliefs in rows, turns what they send
// into one edge for each lane, runs the message kernel, and turns the messages back into rows.

#if defined(NORMPROD_PAIRWISE_LANE_SWEEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_PAIRWISE_LANE_SWEEP_INL_H
#undef NORMPROD_PAIRWISE_LANE_SWEEP_INL_H
#else
#define NORMPROD_PAIRWISE_LANE_SWEEP_INL_H
#endif

#include "pairwise/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::pairwise::HWY_NAMESPACE {

template <class T, int width, bool backward>
class LaneSweep {
 public:
  using V = Vector<T>;

  /// `shares` are the edges' counting numbers, or null if a node treats all of its edges alike.
  LaneSweep(Rows<T>& rows, const Sweep& sweep, const float* shares, Messenger<V>& messenger,
            Workspace& workspace)
      : rows_(rows),
        sweep_(sweep),
        shares_(shares),
        messenger_(messenger),
        in_(rows.model.schedule),
        out_(rows.model.schedule),
        nodes_(rows.labels, rows.size, rows.model.schedule.widest_batch, workspace),
        edges_(rows.labels, rows.size, rows.model.schedule.widest_batch, workspace),
        by_label_(workspace.take<V>(rows.labels + label_block)) {
    const std::size_t room = Stage<T, width>::room_for(rows.model.schedule.widest_batch);
    for (T** array : {&portions_, &leaving_, &weights_, &numbers_})
      std::fill_n(*array = workspace.take<T>(room), room, 1);
  }

  SweepSums run(const Schedule::Task& batches) {
    const ReadAhead<T, backward> ahead(rows_, edges_.row_size());
    for_each_batch<backward>(batches, [&](Schedule::Batch batch) HWY_ATTR {
      const std::size_t first = out_.first(batch.first);
      const std::size_t count = out_.first(batch.end) - first;
      if (!backward && sweep_.momentum) rows_.template extrapolate<width>(batch, *sweep_.momentum);
      apportion(batch);
      shares_ != nullptr ? gather<true>(batch) : gather<false>(batch);
      const std::size_t nodes = batch.end - batch.first;
      for (std::size_t k = 0; k < std::max(nodes, count); k += lanes) {
        for (std::size_t j = k; j < std::min(k + lanes, nodes); ++j) ahead.node(batch.first + j);
        if (k < nodes && (sweep_.proves || sweep_.readings != nullptr))
          read(batch, static_cast<int>(k));
        for (std::size_t j = k; j < std::min(k + lanes, count); ++j) ahead.edge(first + j);
        if (k < count) send(k, count - k);
      }
      scatter(first, count);
    });
    sums_.whole += whole_terms_.of_first(lanes);
    return sums_;
  }

 private:
  using Tag = typename Stage<T, width>::Tag;
  static constexpr int lanes = lane_count<V>;

  /// What part of its belief each node gives to each edge, unless the edges have shares.
  HWY_NOINLINE void apportion(Schedule::Batch batch) {
    const int split = sweep_.entropy == Entropy::trw && shares_ == nullptr ? 1 : 0;
    const int uniform = sweep_.entropy == Entropy::uniform ? 1 : 0;
    const Side<backward> in = in_;
    const Side<!backward> out = out_;
    T* const portions = portions_;
    T* const leaving = leaving_;
#pragma omp simd
    for (int k = 0; k < batch.end - batch.first; ++k) {
      const int arriving = in.count(batch.first + k);
      const int sent = out.count(batch.first + k);
      const int parts = split * (arriving > sent ? arriving : sent) + uniform * (arriving + sent);
      portions[k] = 1 / static_cast<T>(parts > 1 ? parts : 1);
      leaving[k] = sent;
    }
  }

  /// Stages each node's belief, and what it sends along each edge.
  template <bool shared>
  HWY_NOINLINE void gather(Schedule::Batch batch) {
    const Tag tag;
    const Side<backward> in = in_;
    const Side<!backward> out = out_;
    const std::size_t size = edges_.row_size();
    const std::size_t origin = out.first(batch.first);
    const std::size_t count = out.first(batch.end) - origin;
    const T* const portions = portions_;
    const float* const shares = shares_;
    for (std::size_t at = 0; at < size; at += width) {
      const T* const costs = rows_.costs.data() + at;
      const T* const messages = rows_.messages.data() + at;
      const auto message = [=](std::size_t slot)
                               HWY_ATTR { return hn::LoadU(tag, messages + slot * size); };
      T* belief_piece = nodes_.pieces(at);
      T* sent_piece = edges_.pieces(at);
      std::size_t arriving = in.first(batch.first);
      std::size_t first = origin;
      for (int position = batch.first; position < batch.end; ++position, belief_piece += width) {
        const std::size_t end = out.first(position + 1);
        auto belief = hn::LoadU(tag, costs + position * size);
        for (const std::size_t stop = in.first(position + 1); arriving < stop; ++arriving)
          belief = hn::Add(belief, message(in.slot(arriving)));
        for (std::size_t k = first; k < end; ++k) belief = hn::Add(belief, message(out.slot(k)));
        hn::StoreU(belief, tag, belief_piece);
        const auto given =
            hn::Round(hn::Mul(belief, hn::Set(tag, portions[position - batch.first])));
        for (; first < end; ++first, sent_piece += width) {
          // A softmin at ε c is c times one at ε, of the energies over c.
          const std::size_t slot = out.slot(first);
          hn::StoreU(shared ? hn::NegMulAdd(message(slot),
                                            hn::Set(tag, 1 / static_cast<T>(shares[slot])), belief)
                            : hn::Sub(given, message(slot)),
                     tag, sent_piece);
        }
      }
    }

    const T* const all_weights = rows_.weights.data();
    T* HWY_RESTRICT const weights = weights_;
    for (std::size_t k = 0; k < count; ++k) weights[k] = all_weights[out.slot(origin + k)];
    for (std::size_t k = 0; shared && k < count; ++k) numbers_[k] = shares[out.slot(origin + k)];
  }

  /// Replaces what one vector's edges have staged by their messages. `count` of them may be fewer.
  HWY_NOINLINE void send(std::size_t first, std::size_t count) {
    const hn::DFromV<V> tag;
    const V least = edges_.to_lanes(first, messenger_.source());
    const V number = hn::Load(tag, numbers_ + first);
    const V stretch = shares_ != nullptr ? hn::Div(all<V>(1), number) : number;
    const Edge<V> edge = rows_.kind.edge(hn::Load(tag, weights_ + first), stretch);
    messenger_.send(backward ? edge.reversed() : edge, least, by_label_);
    if (sweep_.proves) include(hn::Mul(least, number), count);
    edges_.from_lanes(
        first, [&](std::size_t l) HWY_ATTR { return hn::Floor(hn::Mul(by_label_[l], number)); });
  }

  HWY_NOINLINE void scatter(std::size_t first, std::size_t count) {
    const Side<!backward> out = out_;
    const std::size_t size = edges_.row_size();
    for (std::size_t at = 0; at < size; at += width) {
      const T* const pieces = edges_.pieces(at);
      T* const messages = rows_.messages.data() + at;
      for (std::size_t k = 0; k < count; ++k)
        hn::StoreU(hn::LoadU(Tag(), pieces + k * width), Tag(),
                   messages + out.slot(first + k) * size);
    }
  }

  HWY_INLINE void include(V terms, std::size_t count) {
    whole_terms_.include(hn::IfThenElseZero(
        hn::FirstN(hn::DFromV<V>(), std::min<std::size_t>(count, lanes)), terms));
  }

  /// Of the batch's nodes from `first` on, one in each lane: their terms of the dual, and the
  /// readings.
  HWY_NOINLINE void read(Schedule::Batch batch, int first) {
    const hn::DFromV<V> tag;
    const int position = batch.first + first;
    const int count = std::min(batch.end - position, lanes);
    const V least = nodes_.to_lanes(first, by_label_);
    const V portion = hn::Load(tag, portions_ + first);
    if (sweep_.proves && sweep_.epsilon == 0) {
      const V leaving = hn::Load(tag, leaving_ + first);
      V kept = top<V>();
      for (int l = 0; l < rows_.labels; ++l)
        kept = hn::Min(
            kept, hn::NegMulAdd(hn::Round(hn::Mul(by_label_[l], portion)), leaving, by_label_[l]));
      include(kept, count);
    }
    // 1 / ĉ.
    const V scale = sweep_.entropy == Entropy::uniform ? portion : all<V>(1);
    Readings* const readings = sweep_.readings;
    if (readings != nullptr && !readings->contests.empty())
      rows_.read_contests(position, count, by_label_, least, scale, *readings);
    if (sweep_.epsilon > 0 && (sweep_.proves || !readings->beliefs.empty()))
      read_beliefs(position, count, least, scale);
  }

  HWY_NOINLINE void read_beliefs(int position, int count, V least, V scale) {
    const auto labels = static_cast<std::size_t>(rows_.labels);
    const SumProduct<V> ring(std::max(sweep_.epsilon * rows_.scaling.units, 1e-20));
    V total = all<V>(0);
    for (std::size_t l = 0; l < labels; ++l)
      total =
          hn::Add(total, by_label_[l] = ring.value(hn::Mul(hn::Sub(by_label_[l], least), scale)));
    const V softmin = hn::MulAdd(least, scale, ring.cost(total));
    for (int lane = 0; sweep_.proves && lane < count; ++lane) {
      // The node's counting number, with those of the edges that it has not sent along.
      double kept = sweep_.entropy == Entropy::uniform
                        ? std::max(in_.count(position + lane) + out_.count(position + lane), 1)
                        : 1;
      for (std::size_t k = out_.first(position + lane); k < out_.first(position + lane + 1); ++k)
        kept -= shares_ != nullptr ? shares_[out_.slot(k)] : 1;
      sums_.soft += kept * numbers(&softmin)[lane];
    }
    if (sweep_.readings == nullptr) return;
    for (std::size_t l = 0; l < labels; ++l) by_label_[l] = hn::Div(by_label_[l], total);
    for (int lane = 0; lane < count; ++lane) {
      float* const beliefs =
          &sweep_.readings->beliefs[rows_.model.schedule.node_at[position + lane] * labels];
      for (std::size_t l = 0; l < labels; ++l) {
        const auto belief = static_cast<float>(numbers(by_label_ + l)[lane]);
        if (!backward)
          sums_.belief_change =
              std::max<double>(sums_.belief_change, std::abs(belief - beliefs[l]));
        beliefs[l] = belief;
      }
    }
  }

  Rows<T>& rows_;
  const Sweep& sweep_;
  const float* const shares_;
  Messenger<V>& messenger_;
  /// The sides that a node's messages come from, and go to.
  const Side<backward> in_;
  const Side<!backward> out_;
  const Stage<T, width> nodes_;
  const Stage<T, width> edges_;
  V* const by_label_;
  /// For each node of the batch.
  T* portions_;
  T* leaving_;
  /// For each edge that they send along.
  T* weights_;
  T* numbers_;
  LaneTotals<V> whole_terms_;
  SweepSums sums_;
};

}  // namespace normprod::pairwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
