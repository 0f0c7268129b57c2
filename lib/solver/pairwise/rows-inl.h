// A model's costs and messages, as one row for each position and each slot.

#if defined(NORMPROD_PAIRWISE_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_PAIRWISE_ROWS_INL_H
#undef NORMPROD_PAIRWISE_ROWS_INL_H
#else
#define NORMPROD_PAIRWISE_ROWS_INL_H
#endif

#include <normprod/core/chunks.h>

#include "pairwise/edges-inl.h"
#include "pairwise/engine.h"

/// For a lambda, in place of HWY_ATTR.
#define NORMPROD_INLINED HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace normprod::pairwise::HWY_NAMESPACE {

struct SweepSums {
  /// Of the dual, in units: the terms that are whole numbers, and the rest.
  Exact whole = 0;
  long double soft = 0;
  double belief_change = 0;

  SweepSums operator+(const SweepSums& other) const {
    return {whole + other.whole, soft + other.soft, std::max(belief_change, other.belief_change)};
  }
};

/// All hold whole numbers of units, small enough that a node's sums are exact. A row's padding
/// means nothing.
template <class T>
struct Rows {
  using V = Vector<T>;

  Rows(const Model& source, const Scaling& chosen, const Engine* start)
      : model(source),
        scaling(chosen),
        labels(model.problem.labels),
        size(row_size(labels, scaling.precision)),
        kind(model, scaling, size),
        costs(model.problem.nodes() * size),
        messages(model.schedule.slots() * size),
        weights(model.schedule.slots()) {
    const double pairs = model.magnitudes.least_pair * model.magnitudes.total_weight;
    base = std::visit([this](auto given) HWY_ATTR { return this->read_costs(given); },
                      model.problem.costs) +
           Base{pairs, std::abs(pairs)};
    std::visit([this](auto given) HWY_ATTR { this->read_weights(given); },
               model.problem.edge_weights);
    read_messages(start);
  }

  /// Gives the messages ahead of these nodes their momentum, just before a forward sweep reads
  /// them.
  template <int width>
  HWY_NOINLINE void extrapolate(Schedule::Batch batch, double momentum) {
    const std::size_t first = model.schedule.first_ahead[batch.first];
    const double limit = ceiling(scaling.precision) / (model.adjacency.max_degree() + 1);
    T* const latest = messages.data() + first * size;
    T* const before = previous.data() + first * size;
    const auto step = [=](auto tag, std::size_t at) HWY_ATTR {
      const auto message = hn::LoadU(tag, latest + at);
      const auto change =
          momentum == 0 ? hn::Zero(tag) : hn::Sub(message, hn::LoadU(tag, before + at));
      const auto further = hn::MulAdd(change, hn::Set(tag, momentum), message);
      hn::StoreU(message, tag, before + at);
      hn::StoreU(hn::Round(hn::Min(hn::Max(further, hn::Set(tag, -limit)), hn::Set(tag, limit))),
                 tag, latest + at);
    };
    const std::size_t end = (model.schedule.first_ahead[batch.end] - first) * size;
    std::size_t at = 0;
    for (; at + lane_count<Vector<T>> <= end; at += lane_count<Vector<T>>)
      step(hn::ScalableTag<T>(), at);
    for (; at < end; at += width) step(hn::CappedTag<T, width>(), at);
  }

  /// From the beliefs of `count` nodes, one in each lane. `scale` is 1 / ĉ.
  HWY_NOINLINE void read_contests(int position, int count, const V* by_label, V least, V scale,
                                  Readings& readings) const {
    const V best = label_of(least, by_label, labels);
    V cost;
    const V second = runner_up(best, by_label, labels, cost);
    const V lead = hn::Mul(hn::Sub(cost, least), scale);
    const double unit = 1 / scaling.units;
    for (int lane = 0; lane < count; ++lane) {
      const auto label = [&](const V& all) {
        return static_cast<std::uint16_t>(numbers(&all)[lane]);
      };
      readings.contests[model.schedule.node_at[position + lane]] = {
          static_cast<float>(numbers(&lead)[lane] * unit), {label(best), label(second)}};
    }
  }

  const Model& model;
  const Scaling scaling;
  const int labels;
  const int size;
  const EdgeKind<Vector<T>> kind;
  Buffer<T> costs;
  Buffer<T> messages;
  Buffer<T> weights;
  Base base;

  /// The messages as the backward sweep before the last left them. Momentum needs them.
  Buffer<T> previous;

 private:
  template <class Source>
  Base read_costs(std::span<const Source> given) {
    const double units = scaling.units;
    const double limit = ceiling(scaling.precision);
    return sum_chunks<Base>(
        model.problem.nodes(), [&](std::size_t first, std::size_t end) HWY_ATTR {
          if (size > labels) std::fill(costs.data() + first * size, costs.data() + end * size, 0);
          double sum = 0;
          double magnitude = 0;
          for (std::size_t position = first; position < end; ++position) {
            const Source* own =
                &given[static_cast<std::size_t>(model.schedule.node_at[position]) * labels];
            double least = own[0];
            for (int l = 1; l < labels; ++l) least = std::min<double>(least, own[l]);
            T* row = &costs[position * size];
            for (int l = 0; l < labels; ++l)
              row[l] = static_cast<T>(std::floor(std::min((own[l] - least) * units, limit)));
            sum += least;
            magnitude += std::abs(least);
          }
          return Base{sum, magnitude};
        });
  }

  template <class Source>
  void read_weights(std::span<const Source> given) {
    for_each_chunk(model.problem.edges(), [&](std::size_t first, std::size_t end) HWY_ATTR {
      model.problem.for_each_edge(first, end, [&](std::size_t edge, int, int) HWY_ATTR {
        const std::uint32_t slot = model.schedule.slot_of[edge];
        weights[slot & ~Schedule::reversed] =
            kind.weight(given.empty() ? 1 : given[edge], slot >= Schedule::reversed);
      });
    });
  }

  void read_messages(const Engine* start) {
    for_each_chunk(weights.size(), [&](std::size_t first, std::size_t end) HWY_ATTR {
      std::fill(messages.data() + first * size, messages.data() + end * size, 0);
      if (start == nullptr) return;
      std::vector<double> message(labels);
      for (std::size_t slot = first; slot < end; ++slot) {
        start->read_message(slot, message.data());
        const double least = std::ranges::min(message);
        for (int l = 0; l < labels; ++l) {
          messages[slot * size + l] = static_cast<T>(
              std::floor(std::min((message[l] - least) * scaling.units, scaling.cap)));
        }
      }
    });
  }
};

/// Fetches the rows that a pass will need a little later, so that memory works while the kernels
/// do. No processor foresees which slots lie behind the coming nodes.
template <class T, bool backward>
class ReadAhead {
 public:
  /// `size` is the rows', which the compiler may know.
  ReadAhead(const Rows<T>& rows, std::size_t size)
      : costs_(rows.costs.data()),
        messages_(rows.messages.data()),
        previous_(rows.previous.data()),
        weights_(rows.weights.data()),
        behind_(rows.model.schedule.behind.data()),
        size_(size),
        lead_(lead_bytes / (size * sizeof(T)) + 1) {}

  HWY_INLINE void node(std::size_t position) const {
    fetch(costs_, backward ? position - lead_ : position + lead_, size_);
  }

  /// For an edge that the pass sends along, by its place on that side.
  HWY_INLINE void edge(std::size_t place) const {
    const std::size_t slot = backward ? behind_[place - std::min(place, lead_)] : place + lead_;
    fetch(messages_, slot, size_);
    backward ? fetch(weights_, slot, 1) : fetch(previous_, slot, size_);
  }

 private:
  static constexpr std::size_t lead_bytes = 8192;

  /// The row may lie outside the array, where no pointer may point.
  static HWY_INLINE void fetch(const T* array, std::size_t row, std::size_t size) {
    const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(array) + row * size * sizeof(T);
    for (std::size_t byte = 0; byte < size * sizeof(T); byte += 64)
      __builtin_prefetch(
          reinterpret_cast<const void*>(first + byte));  // NOLINT(performance-no-int-to-ptr)
  }

  const T* costs_;
  const T* messages_;
  const T* previous_;
  const T* weights_;
  const std::uint32_t* behind_;
  std::size_t size_;
  std::size_t lead_;
};

template <bool backward, class Visit>
HWY_INLINE void for_each_batch(const Schedule::Task& batches, const Visit& visit) {
  for (std::size_t k = 0; k < batches.size(); ++k)
    visit(batches[backward ? batches.size() - 1 - k : k]);
}

/// Calls `visit(position, edges on one side, edges on the other)` for each node of the batch.
/// Inside a volume, or among 8 neighbours, both counts are constants, so that the loops over so few
/// edges are unrolled.
template <bool backward, class In, class Out, class Visit>
HWY_INLINE void for_each_node(Schedule::Batch batch, In in, Out out, const Visit& visit) {
  for (int k = batch.first; k < batch.end; ++k) {
    const int position = backward ? batch.first + batch.end - 1 - k : k;
    const int arriving = in.count(position);
    const int leaving = out.count(position);
    if (arriving == leaving && arriving == 3) {
      visit(position, std::integral_constant<int, 3>(), std::integral_constant<int, 3>());
    } else if (arriving == leaving && arriving == 4) {
      visit(position, std::integral_constant<int, 4>(), std::integral_constant<int, 4>());
    } else {
      visit(position, arriving, leaving);
    }
  }
}

/// One side of each node: the slots ahead of it, or those behind.
template <bool ahead>
class Side {
 public:
  explicit Side(const Schedule& schedule)
      : first_(ahead ? schedule.first_ahead.data() : schedule.first_behind.data()),
        slots_(schedule.behind.data()) {}

  /// A position's edges are those from its `first` to the next one's.
  std::size_t first(int position) const { return first_[position]; }
  int count(int position) const {
    return static_cast<int>(first_[position + 1] - first_[position]);
  }
  std::size_t slot(std::size_t k) const { return ahead ? k : slots_[k]; }

 private:
  const std::uint32_t* first_;
  const std::uint32_t* slots_;
};

}  // namespace normprod::pairwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
