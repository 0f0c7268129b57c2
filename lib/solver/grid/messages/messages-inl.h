// The message along one edge, for a strip of chains at once:
//
//     out(l) = softmin_T over k of source(k) − least + min(weight × |l + shift − k|^e, cap)

#if defined(NORMPROD_GRID_MESSAGES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_MESSAGES_INL_H
#undef NORMPROD_GRID_MESSAGES_INL_H
#else
#define NORMPROD_GRID_MESSAGES_INL_H
#endif

#include "grid/engine/workspace.h"
#include "grid/messages/convolution-inl.h"
#include "grid/messages/semirings-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

template <class V>
struct Edge {
  V weight;
  /// The most that the edge can cost.
  V cap;
  /// The receiver's offset less the sender's. Under a matrix, only its sign counts: it is positive
  /// if the sender's label picks the row.
  V shift;

  HWY_INLINE Edge reversed() const { return {weight, cap, hn::Neg(shift)}; }
};

/// What all the messages of a model have in common. Potts is linear smoothness with a low cap.
struct MessageShape {
  int labels = 0;
  Penalty penalty = Penalty::linear;
  /// A matrix of label costs takes the place of the penalty.
  bool matrix = false;
  /// Longer jumps cost the cap, or cannot occur.
  int radius = 0;
  int max_shift = 0;
  /// At T = 0, a parabola goes on in a straight line past this jump. That can only lower a message.
  int exact_radius = GridProblem::max_offset * 4;
  /// The greatest weight and cap, in the lanes' units.
  double max_weight = 0;
  double max_cap = 0;

  /// A shift beyond this puts every label out of reach, and gives the same message.
  int overhang() const { return std::min(max_shift, labels + radius); }

  /// Vectors to set aside for one message.
  int room() const { return (labels + label_block - 1) / label_block * label_block; }
};

/// `max_weight` is in the lanes' units, which clip every weight and cap at `max_cost`.
inline MessageShape message_shape(const GridProblem& model, int max_shift, double max_weight,
                                  double max_cost) {
  const Smoothness& smoothness = model.smoothness;
  const double truncation =
      smoothness.penalty == Penalty::potts ? 1 : std::min(smoothness.truncation, 0x1p50);
  const double reach =
      std::ceil(smoothness.penalty == Penalty::quadratic ? std::sqrt(truncation) : truncation);
  return {.labels = model.labels,
          .penalty = smoothness.penalty,
          .radius = static_cast<int>(std::clamp(reach - 1, 0.0, model.labels - 1.0 + max_shift)),
          .max_shift = max_shift,
          .max_weight = std::min(max_weight, max_cost),
          .max_cap = std::min(max_weight * truncation, max_cost)};
}

/// What an edge costs when its labels differ by a given jump.
template <class V>
class JumpCost {
 public:
  explicit JumpCost(const MessageShape& shape) : quadratic_(shape.penalty == Penalty::quadratic) {
    // Longer jumps cost the cap, or would overflow 16 bits on the strongest edge.
    const double safe = saturates<V> ? 32767 / std::max(shape.max_weight, 1.0) : 0x1p60;
    const double longest = std::min(shape.radius + 1.0, quadratic_ ? std::sqrt(safe) : safe);
    longest_ = all<V>(std::floor(longest));
  }

  HWY_INLINE V operator()(const Edge<V>& edge, V jump) const {
    const V length = hn::Min(hn::Abs(jump), longest_);
    const V linear = hn::Mul(edge.weight, length);
    return hn::Min(quadratic_ ? hn::Mul(linear, length) : linear, edge.cap);
  }

 private:
  V longest_;
  bool quadratic_;
};

template <class V>
class Messenger {
 public:
  /// Where the caller puts the sender's costs before each `send`.
  V* source() const { return source_; }

  /// `least` is the minimum of the source, and `out` has `MessageShape::room()`.
  virtual void send(const Edge<V>& edge, V least, V* out) = 0;

 protected:
  /// `steps_per_label` is what the usual way costs, in steps of the way that tries every pair.
  Messenger(const MessageShape& shape, std::int64_t steps_per_label, Workspace& workspace)
      : labels_(shape.labels),
        quadratic_(shape.penalty == Penalty::quadratic),
        pairs_if_shifted_(shape.max_shift > 0 &&
                          labels_ * labels_ <= (labels_ + shape.overhang()) * steps_per_label),
        overhang_(pairs_if_shifted_ ? 0 : shape.overhang()),
        radius_(std::min(shape.radius, labels_ - 1 + overhang_)),
        padding_((pairs_if_shifted_ ? labels_ : overhang_ + radius_) + label_block + 1),
        jump_cost_(shape),
        source_(take_padded(workspace, top<V>())),
        unshifted_(take_padded(workspace, top<V>())),
        factors_(take_padded(workspace, top<V>())) {}
  ~Messenger() = default;

  template <class Value>
  Value* take_padded(Workspace& workspace, const Value& filler) const {
    const int size = labels_ + 2 * padding_;
    auto* values = workspace.take<Value>(size);
    for (int k = 0; k < size; ++k) values[k] = filler;
    return values + padding_;
  }

  static HWY_INLINE bool aligned(V shifts) {
    return hn::AllTrue(hn::DFromV<V>(), hn::Eq(shifts, all<V>(0)));
  }

  /// With few labels, trying every pair is faster than moving each lane by its shift.
  HWY_INLINE bool wants_pairs(const Edge<V>& edge) const {
    return pairs_if_shifted_ && !aligned(edge.shift);
  }

  template <class Semiring, class Value, class Emit>
  HWY_INLINE void try_pairs(const Semiring& ring, const Edge<V>& edge, const Value* values,
                            const Emit& emit) {
    V jump = subtract(edge.shift, all<V>(labels_ - 1));
    for (int d = 1 - labels_; d < labels_; ++d, jump = hn::Add(jump, all<V>(1))) {
      factors_[d] = ring.factor(jump_cost_(edge, jump));
    }
    convolve_pairs(ring, values, factors_, labels_, emit);
  }

  /// Fills `factors_` out to the longest jump that some lane pays less than its cap for, and
  /// returns that jump.
  template <class Semiring>
  HWY_INLINE int tabulate_factors(const Semiring& ring, const Edge<V>& edge, int longest) {
    const V curvature = quadratic_ ? add(edge.weight, edge.weight) : all<V>(0);
    V cost = all<V>(0);
    V slope = edge.weight;
    factors_[0] = ring.factor(cost);
    for (int jump = 1; jump <= longest; ++jump, slope = add(slope, curvature)) {
      cost = hn::Min(add(cost, slope), edge.cap);
      if (jump > short_radius && hn::AllTrue(hn::DFromV<V>(), hn::Eq(cost, edge.cap))) {
        return jump - 1;
      }
      factors_[jump] = ring.factor(cost);
    }
    return longest;
  }

  /// Calls `compute(span, message)` for the message as seen from the sender's labels, over all that
  /// some lane needs, and then moves each lane by its own shift: one conditional step for each bit.
  template <class Compute>
  HWY_INLINE void with_shift(V shifts, V* out, const Compute& compute) {
    const hn::DFromV<V> tag;
    const int labels = labels_;
    if (overhang_ == 0 || aligned(shifts)) {
      return compute(Span{0, labels}, out);
    }
    shifts = hn::Min(hn::Max(shifts, all<V>(-overhang_)), all<V>(overhang_));
    const int lowest = std::min<int>(hn::GetLane(hn::MinOfLanes(tag, shifts)), 0);
    const int highest = std::max<int>(hn::GetLane(hn::MaxOfLanes(tag, shifts)), 0);
    compute(Span{lowest, labels + highest}, unshifted_);

    V* message = unshifted_ + lowest;
    V remaining = hn::Sub(shifts, all<V>(lowest));
    for (int most = highest - lowest; most > 0;) {
      const int step = (most + 1) / 2;
      most -= step;
      const auto moves = hn::Gt(remaining, all<V>(step - 1));
      remaining = hn::Sub(remaining, hn::IfThenElseZero(moves, all<V>(step)));
      V* moved = most == 0 ? out : message;
      for (int l = 0; l < labels + most; ++l) {
        moved[l] = hn::IfThenElse(moves, message[l + step], message[l]);
      }
    }
  }

  /// Up to here a plain convolution is as fast as a recursion.
  static constexpr int short_radius = 4;

  const int labels_;
  const bool quadratic_;
  const bool pairs_if_shifted_;
  const int overhang_;
  const int radius_;
  const int padding_;
  const JumpCost<V> jump_cost_;
  V* const source_;
  V* const unshifted_;
  V* const factors_;
};

/// T = 0. Exact on whole numbers, except that saturation may lower an entry.
template <class V>
class HardMessenger final : public Messenger<V> {
 public:
  HardMessenger(const MessageShape& shape, Workspace& workspace)
      : Messenger<V>(
            shape,
            8 + (shape.penalty == Penalty::quadratic ? std::min(shape.radius, wide_radius) : 0),
            workspace),
        exact_radius(shape.exact_radius),
        hull_(workspace.take<int>(shape.labels)) {}

  void send(const Edge<V>& edge, V least, V* out) override {
    const V* source = this->source_;
    if (this->wants_pairs(edge)) {
      return this->try_pairs(MinPlus<V>(), edge, source,
                             [=](int l, V value) HWY_ATTR { out[l] = subtract(value, least); });
    }
    const V cap = edge.cap;
    const bool linear = !this->quadratic_;
    const bool relaxes = !linear && exact_radius < wide_radius;
    const int longest_convolution = linear    ? this->short_radius
                                    : relaxes ? exact_radius
                                              : wide_radius;
    const int radius = this->tabulate_factors(MinPlus<V>(), edge,
                                              std::min(this->radius_, longest_convolution + 1));

    this->with_shift(edge.shift, out, [&](Span span, V* message) HWY_ATTR {
      const auto emit = [=](int j, V value)
                            HWY_ATTR { message[j] = hn::Min(subtract(value, least), cap); };
      if (radius <= longest_convolution) {
        return convolve(MinPlus<V>(), source, this->factors_, radius, span, emit);
      }
      if (linear) {
        linear_envelope(source, edge.weight, span, message);
      } else if (relaxes) {
        convolve(MinPlus<V>(), source, this->factors_, exact_radius, span,
                 [=](int j, V value) HWY_ATTR { message[j] = value; });
        linear_envelope(message, slope_after(exact_radius, edge.weight), span, message);
      } else {
        parabola_envelope(source, this->labels_, edge.weight, span, hull_, message);
      }
      for (int j = span.first; j < span.end; ++j) emit(j, message[j]);
    });
  }

  /// See `MessageShape`.
  int exact_radius;

 private:
  /// From here on, one lane's envelope at a time beats a convolution of all lanes.
  static constexpr int wide_radius = 32 * lane_count<V>;

  static HWY_INLINE V slope_after(int jump, V weight) {
    const double factor = 2 * jump + 1;
    return hn::Mul(hn::Min(weight, all<V>(std::floor(ceiling(precision_of<V>) / factor))),
                   all<V>(factor));
  }

  int* const hull_;
};

/// T > 0. Near labels come from a convolution, and those that cost the cap from running sums.
template <class V, class Semiring>
class SoftMessenger final : public Messenger<V> {
 public:
  SoftMessenger(const MessageShape& shape, Workspace& workspace, const Semiring& ring)
      : Messenger<V>(shape, 3 + (shape.penalty == Penalty::quadratic ? shape.radius : 0),
                     workspace),
        ring_(ring),
        values_(this->take_padded(workspace, ring_.none())),
        up_to_(this->take_padded(workspace, ring_.none())),
        from_(this->take_padded(workspace, ring_.none())),
        sums_(this->take_padded(workspace, ring_.none())),
        suffixes_(workspace.take<Value>(4 * this->radius_)) {}

  void send(const Edge<V>& edge, V least, V* out) override {
    const Semiring ring = ring_;
    const int labels = this->labels_;
    for (int k = 0; k < labels; ++k) values_[k] = ring.value(subtract(this->source_[k], least));
    if (this->wants_pairs(edge)) {
      return this->try_pairs(ring, edge, values_,
                             [&](int l, const Value& sum) HWY_ATTR { out[l] = ring.cost(sum); });
    }
    accumulate(ring);
    const V* factors = this->factors_;
    const int radius = this->tabulate_factors(ring, edge, this->radius_);
    const V cap = ring.factor(edge.cap);

    this->with_shift(edge.shift, out, [&](Span span, V* message) HWY_ATTR {
      const auto emit = [&](int j, const Value& near) HWY_ATTR {
        const Value far = ring.plus(up_to_[std::min(j - radius - 1, labels - 1)],
                                    from_[std::max(j + radius + 1, 0)]);
        message[j] = ring.cost(ring.plus(near, ring.times(far, cap)));
      };
      if (radius <= this->short_radius || this->quadratic_) {
        return convolve(ring, values_, factors, radius, span, emit);
      }
      convolve_linear(ring, values_, factors, radius, span, suffixes_, sums_);
      for (int j = span.first; j < span.end; ++j) emit(j, sums_[j]);
    });
  }

 private:
  using Value = typename Semiring::Value;

  HWY_INLINE void accumulate(const Semiring& ring) {
    const int last = this->labels_ - 1;
    Value rising = up_to_[0] = values_[0];
    Value falling = from_[last] = values_[last];
    for (int k = 1; k <= last; ++k) {
      up_to_[k] = rising = ring.plus(rising, values_[k]);
      from_[last - k] = falling = ring.plus(falling, values_[last - k]);
    }
  }

  const Semiring ring_;
  Value* const values_;
  /// The sums of the values up to each label, and from each label on.
  Value* const up_to_;
  Value* const from_;
  Value* const sums_;
  Value* const suffixes_;
};

/// Below this temperature, in the lanes' units, a softmin is the minimum.
constexpr double coldest = 0.25;

/// Calls `use` with the fastest semiring that is right at this temperature, or `rough`ly right.
template <class V, class Use>
void with_semiring(const MessageShape& shape, double temperature, bool rough, const Use& use) {
  if (temperature < coldest) return use(MinPlus<V>());
  if constexpr (!saturates<V>) {
    if (shape.max_cap <= SumProduct<V>::steepest * temperature)
      return use(SumProduct<V>(temperature));
    if (!rough) return use(LogSumExp<V>(temperature));
  }
  use(RoughLogSumExp<V>(temperature));
}

/// The same, with that semiring's messenger.
template <class V, class Use>
void with_messenger(const MessageShape& shape, double temperature, bool rough, Workspace& workspace,
                    const Use& use) {
  with_semiring<V>(shape, temperature, rough, [&]<class Semiring>(const Semiring& ring) HWY_ATTR {
    if constexpr (std::is_same_v<Semiring, MinPlus<V>>) {
      HardMessenger<V> messenger(shape, workspace);
      use(messenger);
    } else {
      SoftMessenger<V, Semiring> messenger(shape, workspace, ring);
      use(messenger);
    }
  });
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
