// The ways to take softmin_T over sums of costs. One message kernel serves them all.
//
// Each turns costs into values (`value`) and edge costs into factors (`factor`). `times` adds a
// factor's cost to a value, `plus` is the softmin of two values, `none` is its neutral element, and
// `cost` leads back. Temperatures are in the lanes' units.

#if defined(NORMPROD_GRID_SEMIRINGS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_SEMIRINGS_INL_H
#undef NORMPROD_GRID_SEMIRINGS_INL_H
#else
#define NORMPROD_GRID_SEMIRINGS_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include <numbers>

#include "grid/layout/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// T = 0, and exact.
template <class V>
struct MinPlus {
  using Value = V;

  static V none() { return top<V>(); }
  static V value(V cost) { return cost; }
  static V factor(V cost) { return cost; }
  static V times(V value, V factor) { return add(value, factor); }
  static V plus(V a, V b) { return hn::Min(a, b); }
  static V cost(V value) { return value; }
};

/// Any T > 0, in the log domain, where nothing underflows. Floating point only.
template <class V>
class LogSumExp : public MinPlus<V> {
 public:
  explicit LogSumExp(double temperature)
      : temperature_(all<V>(temperature)), inverse_(all<V>(1 / temperature)) {}

  HWY_INLINE V plus(V a, V b) const {
    const V gap = gap_between(a, b);
    if (negligible(gap)) return hn::Min(a, b);
    return hn::NegMulAdd(temperature_, hn::Log1p(hn::DFromV<V>(), odds(gap)), hn::Min(a, b));
  }

  /// The share of `plus` that comes from the greater cost.
  HWY_INLINE V share_of_greater(V a, V b) const {
    const V gap = gap_between(a, b);
    if (negligible(gap)) return all<V>(0);
    const V ratio = odds(gap);
    return hn::Div(ratio, hn::Add(ratio, all<V>(1)));
  }

 private:
  /// A term this many temperatures above another is lost in rounding.
  static constexpr double reach = sizeof(Lane<V>) == 4 ? 18 : 38;

  HWY_INLINE V gap_between(V a, V b) const { return hn::Mul(hn::Abs(hn::Sub(a, b)), inverse_); }
  static HWY_INLINE bool negligible(V gap) {
    return hn::AllTrue(hn::DFromV<V>(), hn::Gt(gap, all<V>(reach)));
  }
  static HWY_INLINE V odds(V gap) {
    const V exponent = hn::Neg(hn::Min(gap, all<V>(reach)));
    return hn::IfThenZeroElse(hn::Gt(gap, all<V>(reach)), hn::Exp(hn::DFromV<V>(), exponent));
  }

  V temperature_;
  V inverse_;
};

/// For 16 bits, and for annealing: T ln(1 + exp(−gap / T)) becomes T ln 2 × (1 − gap / reach)⁴,
/// with the same value and slope at 0. It is never off by more than T / 50.
template <class V>
class RoughLogSumExp : public MinPlus<V> {
 public:
  explicit RoughLogSumExp(double temperature) {
    constexpr double warmest = ceiling(precision_of<V>) / 16;  // Far above any ε that is asked for.
    const double height = std::min(temperature, warmest) * std::numbers::ln2;
    const double reach = saturates<V> ? std::ceil(8 * height) : 8 * height;
    // In 16 bits the stretch is a whole number, and the heights make up for what it falls short.
    const double stretch = saturates<V> ? std::floor(32767 / reach) : 1 / reach;
    const double nearest = saturates<V> ? reach * stretch / 32768 : 1;
    reach_ = all<V>(reach);
    stretch_ = all<V>(stretch);
    height_ = all<V>(height / std::pow(nearest, 4) + (saturates<V> ? 0.5 : 0));
    half_ = fraction<V>(0.5 / std::pow(nearest, 3));
  }

  HWY_INLINE V plus(V a, V b) const {
    const V near = nearness(a, b);
    const V squared = part(near, near);
    return subtract(hn::Min(a, b), part(part(squared, squared), height_));
  }

  HWY_INLINE V share_of_greater(V a, V b) const {
    const V near = nearness(a, b);
    return part(part(near, near), part(near, half_));
  }

 private:
  /// 1 − gap / reach, or 0.
  HWY_INLINE V nearness(V a, V b) const {
    const V gap = hn::Sub(hn::Max(a, b), hn::Min(a, b));
    if constexpr (saturates<V>) {
      const hn::RebindToUnsigned<hn::DFromV<V>> bits;
      const auto rest = hn::SaturatedSub(hn::BitCast(bits, reach_), hn::BitCast(bits, gap));
      return hn::Mul(hn::BitCast(hn::DFromV<V>(), rest), stretch_);
    } else {
      return hn::Max(hn::NegMulAdd(gap, stretch_, all<V>(1)), all<V>(0));
    }
  }

  V reach_;
  V stretch_;
  V height_;
  V half_;
};

/// The most accurate softmin in the log domain that the lanes have.
template <class V>
using Softmin = std::conditional_t<saturates<V>, RoughLogSumExp<V>, LogSumExp<V>>;

/// Probabilities, with one exp and one log for a whole message entry. Floating point only.
template <class V>
class SumProduct {
 public:
  using Value = V;

  /// An edge that costs at most this many temperatures keeps every entry far above underflow.
  static constexpr double steepest = sizeof(Lane<V>) == 4 ? 64 : 600;

  explicit SumProduct(double temperature)
      : minus_temperature_(all<V>(-temperature)), exponent_(all<V>(-1 / temperature)) {}

  static V none() { return all<V>(0); }
  HWY_INLINE V value(V cost) const {
    constexpr double negligible = sizeof(Lane<V>) == 4 ? -87 : -700;
    return hn::Exp(hn::DFromV<V>(), hn::Max(hn::Mul(cost, exponent_), all<V>(negligible)));
  }
  HWY_INLINE V factor(V cost) const { return value(cost); }
  static V times(V value, V factor) { return hn::Mul(value, factor); }
  static V plus(V a, V b) { return hn::Add(a, b); }
  HWY_INLINE V cost(V value) const {
    return hn::Mul(hn::Log(hn::DFromV<V>(), value), minus_temperature_);
  }

 private:
  V minus_temperature_;
  V exponent_;
};

/// Like `Softmin`, but `cost` gives the edge cost that the softmin's terms have on average.
template <class V>
class Expectation {
 public:
  struct Value {
    // GCC would compile an implicit constructor for another instruction set.
    HWY_INLINE Value() {}
    HWY_INLINE Value(V sum, V edge) : total(sum), edge_cost(edge) {}

    V total;
    V edge_cost;
  };

  explicit Expectation(double temperature) : softmin_(temperature) {}

  static Value none() { return {top<V>(), all<V>(0)}; }
  static Value value(V cost) { return {cost, all<V>(0)}; }
  static V factor(V cost) { return cost; }
  static Value times(const Value& value, V factor) {
    return {add(value.total, factor), add(value.edge_cost, factor)};
  }
  HWY_INLINE Value plus(const Value& a, const Value& b) const {
    const auto a_leads = hn::Lt(a.total, b.total);
    const V lesser = hn::IfThenElse(a_leads, a.edge_cost, b.edge_cost);
    const V greater = hn::IfThenElse(a_leads, b.edge_cost, a.edge_cost);
    const V share = softmin_.share_of_greater(a.total, b.total);
    return {softmin_.plus(a.total, b.total), add(lesser, part(share, subtract(greater, lesser)))};
  }
  static V cost(const Value& value) { return value.edge_cost; }

 private:
  Softmin<V> softmin_;
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
