// An edge's share of the free energy, θ·b − T H(b), for some b with exactly the given marginals.
//
// One round of Sinkhorn's scaling gives P(k, l) = exp(−(s(k) + θ(k, l) + t(l)) / T), whose
// marginals nowhere exceed those given. The product of the two shortfalls makes up the rest
// (Altschuler, Weed and Rigollet, 2017). P's part has a closed form, so no table of labels² is ever
// written.

#if defined(NORMPROD_GRID_COUPLING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_COUPLING_INL_H
#undef NORMPROD_GRID_COUPLING_INL_H
#else
#define NORMPROD_GRID_COUPLING_INL_H
#endif

#include "grid/certificate/beliefs-inl.h"
#include "grid/messages/messages-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

template <class V>
class Coupler {
 public:
  Coupler(const MessageShape& shape, double temperature, Messenger<V>& messenger,
          Workspace& workspace)
      : labels_(shape.labels),
        quadratic_(shape.penalty == Penalty::quadratic),
        matrix_(shape.matrix),
        temperature_(temperature),
        ring_(temperature),
        messenger_(messenger),
        s_(workspace.take<V>(labels_)),
        t_(workspace.take<V>(labels_)),
        message_(workspace.take<V>(shape.room())) {}

  /// An upper bound. `t` is a first guess at the far end's potential, and `ahead` its message.
  V free_energy(const Edge<V>& edge, const Marginal<V>& near, const Marginal<V>& far, const V* t,
                const V* ahead) {
    for (int l = 0; l < labels_; ++l) s_[l] = hn::Sub(near.energies[l], ahead[l]);
    send(edge, s_);
    for (int l = 0; l < labels_; ++l) t_[l] = hn::Max(t[l], hn::Sub(far.energies[l], message_[l]));
    const End far_end = end_of(t_, far);
    send(edge.reversed(), t_);
    const End near_end = end_of(s_, near);

    const V jump = hn::Sub(hn::Add(far_end.mean, edge.shift), near_end.mean);
    const V square = hn::MulAdd(jump, jump, hn::Add(near_end.variance, far_end.variance));
    const V mean_cost =
        matrix_ ? edge.cap
                : hn::Min(hn::Mul(edge.weight, quadratic_ ? square : hn::Sqrt(square)), edge.cap);
    // The shortfalls' product has no negative entropy, and mixing it in costs at most T.
    return hn::MulSub(hn::Max(near_end.shortfall, far_end.shortfall),
                      hn::Add(mean_cost, all<V>(temperature_)),
                      hn::Add(near_end.potential, far_end.potential));
  }

 private:
  struct End {
    // GCC would compile an implicit constructor for another instruction set.
    HWY_INLINE End() {}

    /// The sum of P times this end's potential.
    V potential;
    /// The mass that P's marginal lacks, and the mean and variance of its labels.
    V shortfall;
    V mean;
    V variance;
  };

  HWY_INLINE void send(const Edge<V>& edge, const V* potential) {
    const V least =
        tabulate(labels_, messenger_.source(), [=](int l) HWY_ATTR { return potential[l]; });
    messenger_.send(edge, least, message_);
    for (int l = 0; l < labels_; ++l) message_[l] = hn::Add(message_[l], least);
  }

  /// Uses up `message_`, which has come from the other end.
  HWY_INLINE End end_of(const V* potential, const Marginal<V>& wanted) {
    End end;
    end.potential = end.shortfall = end.mean = end.variance = all<V>(0);
    V* lacking = message_;
    for (int l = 0; l < labels_; ++l) {
      const V mass = ring_.value(hn::Add(potential[l], message_[l]));
      end.potential = hn::MulAdd(mass, potential[l], end.potential);
      lacking[l] = hn::Max(hn::Sub(wanted.probabilities[l], mass), all<V>(0));
      end.shortfall = hn::Add(end.shortfall, lacking[l]);
      end.mean = hn::MulAdd(lacking[l], all<V>(l), end.mean);
    }
    const V scale = hn::Div(all<V>(1), hn::Max(end.shortfall, all<V>(1e-30)));
    end.mean = hn::Mul(end.mean, scale);
    for (int l = 0; l < labels_; ++l) {
      const V distance = hn::Sub(all<V>(l), end.mean);
      end.variance = hn::MulAdd(hn::Mul(lacking[l], distance), distance, end.variance);
    }
    end.variance = hn::Mul(end.variance, scale);
    return end;
  }

  const int labels_;
  const bool quadratic_;
  const bool matrix_;
  const double temperature_;
  const SumProduct<V> ring_;
  Messenger<V>& messenger_;
  V* const s_;
  V* const t_;
  V* const message_;
};

/// How far one edge's share of a bracket can be off, in the lanes' units. `dearest` is the most
/// that an edge costs, and `longest_penalty` the most that its weight is multiplied by.
inline double edge_slack(Precision precision, int labels, double temperature, double dearest,
                         double longest_penalty) {
  const double ulps = (16 + labels) * (precision == Precision::float32 ? 0x1p-24 : 0x1p-53);
  const double reach = dearest + temperature * (2 + std::log(labels));
  // A probability is as far off as its exponent, and an edge's weight was rounded down by up to 1.
  const double misplaced_mass = ulps * reach / temperature + 2 * labels * least_belief;
  return ulps * 2 * ceiling(precision) + misplaced_mass * reach + longest_penalty + 1;
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
