// A model's edges as the message kernels take them, and the kernel for a matrix of label costs.

#if defined(NORMPROD_PAIRWISE_EDGES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_PAIRWISE_EDGES_INL_H
#undef NORMPROD_PAIRWISE_EDGES_INL_H
#else
#define NORMPROD_PAIRWISE_EDGES_INL_H
#endif

#include <functional>

#include "pairwise/lanes-inl.h"
#include "pairwise/model.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::pairwise::HWY_NAMESPACE {

/// Each pair's penalty, in rows of any length up to `row_size`.
template <class T>
class Penalties {
 public:
  Penalties(const Model& model, int row_size)
      : row_step_(model.problem.has_matrix() ? row_size : -1),
        origin_(model.problem.has_matrix() ? 0 : model.problem.labels - 1) {
    const int labels = model.problem.labels;
    const Magnitudes& magnitudes = model.magnitudes;
    const auto penalty = [&](int from, int to) -> T {
      const double above = model.pairs(from, to) - magnitudes.least_pair;
      if (std::isinf(above)) return forbidden;
      // Low enough that a message, with the rounded weight, is never too high.
      const double lower = row_step_ < 0 ? 1 : 1 - 4 * std::numeric_limits<T>::epsilon();
      return above == 0 ? 0 : above / magnitudes.step * lower;
    };
    for (const bool from_first : {false, true}) {
      std::vector<T>& table = tables_[from_first ? 1 : 0];
      table.resize(origin_ + std::max(row_step_, 0) * (labels - 1) + row_size);
      for (int a = 0; a < labels; a += row_step_ < 0 ? std::max(labels - 1, 1) : 1) {
        for (int b = 0; b < labels; ++b)
          table[origin_ + a * row_step_ + b] = from_first ? penalty(a, b) : penalty(b, a);
      }
    }
  }

  /// For each label at one end of an edge, given `label` at the other, which may be the first.
  const T* given(int label, bool at_first) const {
    return tables_[at_first ? 1 : 0].data() + origin_ + label * row_step_;
  }
  int row_step() const { return row_step_; }

 private:
  /// Far past the cap on any edge, and yet 0 on one of weight 0.
  static constexpr T forbidden = 0x1p100;

  int row_step_;
  int origin_;
  std::array<std::vector<T>, 2> tables_;
};

/// Tries every pair of labels.
template <class V, class Semiring>
class MatrixMessenger final : public Messenger<V> {
 public:
  MatrixMessenger(const MessageShape& shape, Workspace& workspace, const Semiring& ring,
                  const Penalties<Lane<V>>& penalties)
      : Messenger<V>(shape, 0, workspace),
        ring_(ring),
        penalties_(penalties),
        values_(workspace.take<V>(shape.labels)) {}

  void send(const Edge<V>& edge, V least, V* out) override {
    const hn::DFromV<V> tag;
    for (int k = 0; k < this->labels_; ++k)
      values_[k] = ring_.value(hn::Sub(this->source_[k], least));
    const auto from_first = hn::Gt(edge.shift, hn::Zero(tag));
    const Lane<V>* const to_first = penalties_.given(0, false);
    const Lane<V>* const to_second = penalties_.given(0, true);
    const V weight = edge.weight;
    if (const bool all_first = hn::AllTrue(tag, from_first);
        all_first || hn::AllFalse(tag, from_first)) {
      const Lane<V>* const table = all_first ? to_second : to_first;
      return multiply(edge.cap, out, [=](std::size_t pair, V base) HWY_ATTR {
        return hn::MulAdd(weight, hn::Set(tag, table[pair]), base);
      });
    }
    multiply(edge.cap, out, [=](std::size_t pair, V base) HWY_ATTR {
      return hn::MulAdd(
          weight,
          hn::IfThenElse(from_first, hn::Set(tag, to_second[pair]), hn::Set(tag, to_first[pair])),
          base);
    });
  }

 private:
  /// `priced(place in the table, base)` is the base plus the price of that pair.
  template <class Priced>
  HWY_INLINE void multiply(V cap, V* out, const Priced& priced) const {
    int first = 0;
    for (; first + label_block < this->labels_; first += 2 * label_block)
      multiply_block<2 * label_block>(first, cap, out, priced);
    if (first < this->labels_) multiply_block<label_block>(first, cap, out, priced);
  }

  template <int block, class Priced>
  HWY_INLINE void multiply_block(int first, V cap, V* out, const Priced& priced) const {
    const std::size_t row_step = penalties_.row_step();
    V sums[block];
    fill(sums, block, ring_.none());
    for (int k = 0; k < this->labels_; ++k) {
      const std::size_t pair = k * row_step + first;
      for (int b = 0; b < block; ++b) {
        if constexpr (std::is_same_v<Semiring, MinPlus<V>>) {
          sums[b] = ring_.plus(sums[b], priced(pair + b, values_[k]));
        } else {
          const V factor = ring_.factor(hn::Min(priced(pair + b, all<V>(0)), cap));
          sums[b] = ring_.plus(sums[b], ring_.times(values_[k], factor));
        }
      }
    }
    for (int b = 0; b < block; ++b) out[first + b] = hn::Min(ring_.cost(sums[b]), cap);
  }

  const Semiring ring_;
  const Penalties<Lane<V>>& penalties_;
  V* const values_;
};

/// What all the edges of a model have in common, in one scaling.
template <class V>
class EdgeKind {
 public:
  using T = Lane<V>;

  EdgeKind(const Model& model, const Scaling& scaling, int row_size)
      : penalties(model, std::max(row_size, label_block) + label_block),
        model_(model),
        scaling_(scaling),
        matrix_(model.problem.has_matrix()),
        // Without a step, the weight only says that the edge is there.
        weight_units_(model.magnitudes.step > 0  ? model.magnitudes.step * scaling.units
                      : model.magnitudes.forbids ? 1 / model.magnitudes.max_weight
                                                 : 0),
        longest_penalty_(model.magnitudes.longest_penalty) {
    if (!is_whole(longest_penalty_)) longest_penalty_ *= 1 - 4 * std::numeric_limits<T>::epsilon();
  }

  /// Under an asymmetric matrix, it is negative if the edge leads from its later node.
  T weight(double given, bool reversed) const {
    const double units = given == 0 ? 0 : given * weight_units_;
    if (!matrix_) return static_cast<T>(std::floor(units));
    return static_cast<T>(reversed && !model_.magnitudes.symmetric ? -units : units);
  }

  /// From the earlier nodes to the later, with all costs multiplied by `stretch`.
  HWY_INLINE Edge<V> edge(V weights, V stretch) const {
    const V weight = hn::Mul(hn::Abs(weights), stretch);
    if (!matrix_) return {weight, hn::Mul(weight, all<V>(longest_penalty_)), all<V>(0)};
    return {weight, model_.magnitudes.forbids ? hn::Mul(all<V>(scaling_.cap), stretch) : weight,
            hn::CopySign(all<V>(1), weights)};
  }

  /// For edges that are stretched by up to this much.
  MessageShape shape(double stretch) const {
    const PairwiseProblem& problem = model_.problem;
    const Smoothness smoothness{matrix_ ? Penalty::potts : problem.smoothness.penalty, 1,
                                model_.magnitudes.longest_penalty};
    MessageShape shape = message_shape({.labels = problem.labels, .smoothness = smoothness}, 0,
                                       stretch * scaling_.cap / smoothness.truncation, HUGE_VAL);
    shape.matrix = matrix_;
    return shape;
  }

  void with_messenger(const MessageShape& shape, double temperature, bool rough,
                      Workspace& workspace, const std::function<void(Messenger<V>&)>& use) const {
    if (!matrix_)
      return grid::HWY_NAMESPACE::with_messenger<V>(shape, temperature, rough, workspace, use);
    with_semiring<V>(shape, temperature, rough, [&]<class Semiring>(const Semiring& ring) HWY_ATTR {
      MatrixMessenger<V, Semiring> messenger(shape, workspace, ring, penalties);
      use(messenger);
    });
  }

  const Penalties<T> penalties;

 private:
  const Model& model_;
  Scaling scaling_;
  bool matrix_;
  double weight_units_;
  double longest_penalty_;
};

}  // namespace normprod::pairwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
