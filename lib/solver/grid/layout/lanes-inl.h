// Arithmetic that means the same in every kind of lanes. Each lane belongs to a chain of its own,
// so the kernels read like scalar code, and nothing here works across lanes.

#if defined(NORMPROD_GRID_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_LANES_INL_H
#undef NORMPROD_GRID_LANES_INL_H
#else
#define NORMPROD_GRID_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include "grid/engine/scaling.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;

template <class V>
using Lane = hn::TFromV<V>;

template <class V>
constexpr int lane_count = sizeof(V) / sizeof(Lane<V>);

template <class V>
constexpr bool saturates = std::is_same_v<Lane<V>, std::int16_t>;

template <class V>
constexpr Precision precision_of = saturates<V>           ? Precision::int16
                                   : sizeof(Lane<V>) == 4 ? Precision::float32
                                                          : Precision::float64;

template <class V>
HWY_INLINE V all(double value) {
  return hn::Set(hn::DFromV<V>(), static_cast<Lane<V>>(value));
}

/// Stands for infinity, and yet can be subtracted from itself.
template <class V>
HWY_INLINE V top() {
  return all<V>(ceiling(precision_of<V>) * (saturates<V> ? 1 : 64));
}

template <class V>
HWY_INLINE Lane<V>* numbers(V* vectors) {
  return reinterpret_cast<Lane<V>*>(vectors);
}

template <class V>
HWY_INLINE const Lane<V>* numbers(const V* vectors) {
  return reinterpret_cast<const Lane<V>*>(vectors);
}

template <class V>
HWY_INLINE void fill(V* vectors, int count, V value) {
  for (int k = 0; k < count; ++k) vectors[k] = value;
}

template <class From, class To>
HWY_INLINE void convert(const From* HWY_RESTRICT from, std::size_t count, To* HWY_RESTRICT to) {
  for (std::size_t k = 0; k < count; ++k) to[k] = static_cast<To>(from[k]);
}

/// On the way to a bound, sums only ever saturate at the top, which keeps the bound valid.
template <class V>
HWY_INLINE V add(V a, V b) {
  if constexpr (saturates<V>) {
    return hn::SaturatedAdd(a, b);
  } else {
    return hn::Add(a, b);
  }
}

template <class V>
HWY_INLINE V subtract(V a, V b) {
  if constexpr (saturates<V>) {
    return hn::SaturatedSub(a, b);
  } else {
    return hn::Sub(a, b);
  }
}

/// Twice `half`, less `taken`. If `half` is not negative, this too saturates only at the top.
template <class V>
HWY_INLINE V rest_of(V half, V taken) {
  return add(subtract(half, taken), half);
}

/// A number from 0 to 1, as `part` takes it.
template <class V>
Lane<V> as_fraction(double value) {
  return static_cast<Lane<V>>(saturates<V> ? std::min(std::round(value * 32768), 32767.0) : value);
}

template <class V>
HWY_INLINE V fraction(double value) {
  return all<V>(as_fraction<V>(value));
}

template <class V>
HWY_INLINE V part(V share, V whole) {
  if constexpr (saturates<V>) {
    return hn::MulFixedPoint15(share, whole);
  } else {
    return hn::Mul(share, whole);
  }
}

template <class V>
HWY_INLINE V within_ceiling(V value) {
  if constexpr (saturates<V>) {
    return value;
  } else {
    constexpr double limit = ceiling(precision_of<V>);
    return hn::Min(hn::Max(value, all<V>(-limit)), all<V>(limit));
  }
}

/// The nearest value on which the sums of a chain are exact.
template <class V>
HWY_INLINE V whole_units(V value) {
  if constexpr (saturates<V>) {
    return value;
  } else {
    return hn::Round(within_ceiling(value));
  }
}

/// Sets out(l) = value(l) and returns their minimum.
template <class V, class Value>
HWY_INLINE V tabulate(int labels, V* HWY_RESTRICT out, const Value& value) {
  V even = top<V>();
  V odd = even;  // Two running minima hide each other's latency.
  int label = 0;
  for (; label + 1 < labels; label += 2) {
    even = hn::Min(even, out[label] = value(label));
    odd = hn::Min(odd, out[label + 1] = value(label + 1));
  }
  if (label < labels) even = hn::Min(even, out[label] = value(label));
  return hn::Min(even, odd);
}

/// The first label whose cost is `least`.
template <class V>
HWY_INLINE V label_of(V least, const V* costs, int labels) {
  V best = all<V>(0);
  V label = all<V>(labels - 1);
  for (int k = labels - 1; k >= 0; --k, label = hn::Sub(label, all<V>(1))) {
    best = hn::IfThenElse(hn::Eq(costs[k], least), label, best);
  }
  return best;
}

/// The cheapest label apart from `best`, and its `cost`.
template <class V>
HWY_INLINE V runner_up(V best, const V* costs, int labels, V& cost) {
  cost = top<V>();
  V second = best;
  V label = all<V>(0);
  for (int l = 0; l < labels; ++l, label = hn::Add(label, all<V>(1))) {
    const auto better = hn::AndNot(hn::Eq(label, best), hn::Lt(costs[l], cost));
    cost = hn::IfThenElse(better, costs[l], cost);
    second = hn::IfThenElse(better, label, second);
  }
  return second;
}

/// Holds any sum of the lanes' whole numbers without rounding.
using Exact = __int128_t;

/// An exact sum of whole numbers in each lane.
template <class V>
class LaneTotals {
 public:
  HWY_INLINE void include(V term) {
    for (int lane = 0; lane < lane_count<V>; ++lane) {
      totals_[lane] += static_cast<std::int64_t>(numbers(&term)[lane]);
    }
  }

  Exact of_first(int lanes) const { return std::accumulate(totals_, totals_ + lanes, Exact{0}); }

 private:
  std::conditional_t<sizeof(Lane<V>) == 8, Exact, std::int64_t> totals_[lane_count<V>] = {};
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
