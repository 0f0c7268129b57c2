// Convolutions of a row of values with a smoothness term, in any semiring.
//
// Each sets or emits, for j in a span of labels, the `plus` over |d| ≤ radius of
// values(j + d) `times` factors(|d|). The values must be padded with `none` as far as that reads.

#if defined(NORMPROD_GRID_CONVOLUTION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_CONVOLUTION_INL_H
#undef NORMPROD_GRID_CONVOLUTION_INL_H
#else
#define NORMPROD_GRID_CONVOLUTION_INL_H
#endif

#include <utility>

#include "grid/layout/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// The labels first … end − 1.
struct Span {
  int first = 0;
  int end = 0;
};

/// `convolve` works on this many labels at once, and so may emit a few past the span's end.
constexpr int label_block = 4;

/// Any factors, in labels × radius steps.
template <class Semiring, class Value, class V, class Emit>
HWY_INLINE void convolve(const Semiring& ring, const Value* values, const V* factors, int radius,
                         Span span, const Emit& emit) {
  for (int j = span.first; j < span.end; j += label_block) {
    const Value* centre = values + j;
    Value sums[label_block];
    for (int k = 0; k < label_block; ++k) sums[k] = centre[k];
    for (int d = 1; d <= radius; ++d) {
      for (int k = 0; k < label_block; ++k) {
        const Value pair = ring.plus(centre[k - d], centre[k + d]);
        sums[k] = ring.plus(sums[k], ring.times(pair, factors[d]));
      }
    }
    for (int k = 0; k < label_block; ++k) emit(j + k, sums[k]);
  }
}

/// Every pair of labels: emits the `plus` over k of values(k) `times` factors(j − k).
template <class Semiring, class Value, class V, class Emit>
HWY_INLINE void convolve_pairs(const Semiring& ring, const Value* values, const V* factors,
                               int labels, const Emit& emit) {
  for (int j = 0; j < labels; j += label_block) {
    Value sums[label_block];
    for (int b = 0; b < label_block; ++b) sums[b] = ring.times(values[0], factors[j + b]);
    for (int k = 1; k < labels; ++k) {
      for (int b = 0; b < label_block; ++b) {
        sums[b] = ring.plus(sums[b], ring.times(values[k], factors[j + b - k]));
      }
    }
    for (int b = 0; b < label_block; ++b) emit(j + b, sums[b]);
  }
}

/// Linear smoothness in labels steps, for a span that covers every value. A recursion cannot drop
/// the terms that leave its window without subtracting. So it restarts every `radius` labels, and
/// takes the rest of each window from the suffixes of the block before (van Herk's scheme).
/// `suffixes` has room for 4 × `radius` values.
template <class Semiring, class Value, class V>
HWY_INLINE void convolve_linear(const Semiring& ring, const Value* values, const V* factors,
                                int radius, Span span, Value* suffixes, Value* sums) {
  const int count = span.end - span.first;
  for (int j = span.first; j < span.end; ++j) sums[j] = values[j];
  Value* before = suffixes;
  Value* next = suffixes + 2 * radius;
  for (int k = 0; k < 2 * std::min(radius, count); ++k) before[k] = ring.none();

  // The scans from both ends run side by side, to hide each other's latency.
  const auto label = [=](int side, int steps) {
    return side == 0 ? span.first + steps : span.end - 1 - steps;
  };
  for (int block = 0; block < count; block += radius, std::swap(before, next)) {
    Value recent[] = {ring.none(), ring.none()};
    Value suffix[] = {ring.none(), ring.none()};
    for (int k = 0; k < std::min(radius, count - block); ++k) {
      const int back = radius - 1 - k;
      for (int side = 0; side < 2; ++side) {
        const int j = label(side, block + k);
        const Value older = ring.times(before[2 * k + side], factors[k]);
        sums[j] = ring.plus(sums[j], block == 0 ? recent[side] : ring.plus(recent[side], older));
        recent[side] = ring.times(ring.plus(recent[side], values[j]), factors[1]);
        if (block + radius >= count) continue;
        suffix[side] =
            ring.plus(suffix[side], ring.times(values[label(side, block + back)], factors[k + 1]));
        next[2 * back + side] = suffix[side];
      }
    }
  }
}

/// Linear smoothness at T = 0, with no limit on the radius. The span must cover every value.
template <class V>
void linear_envelope(const V* values, V weight, Span span, V* envelope) {
  // The scans from both ends run side by side, to hide each other's latency, and cross halfway.
  V rising = top<V>();
  V falling = rising;
  int low = span.first;
  int high = span.end - 1;
  for (; low <= high; ++low, --high) {
    envelope[low] = rising = hn::Min(values[low], add(rising, weight));
    falling = hn::Min(values[high], add(falling, weight));
    envelope[high] = low == high ? hn::Min(rising, falling) : falling;
  }
  for (; low < span.end; ++low, --high) {
    envelope[low] = rising = hn::Min(envelope[low], add(rising, weight));
    envelope[high] = falling = hn::Min(envelope[high], add(falling, weight));
  }
}

/// Quadratic smoothness at T = 0, with no limit on the radius: the lower envelope of parabolas
/// (Felzenszwalb and Huttenlocher), one lane at a time and in exact integers. `hull` has room for
/// `labels` entries.
template <class V>
void parabola_envelope(const V* values, int labels, V weights, Span span, int* hull, V* envelope) {
  for (int lane = 0; lane < lane_count<V>; ++lane) {
    const Exact weight = static_cast<std::int64_t>(numbers(&weights)[lane]);
    const auto height = [&](int k, Exact j) {
      return static_cast<std::int64_t>(numbers(values + k)[lane]) + weight * (j - k) * (j - k);
    };
    const auto hidden = [&](int before, int k, int after) {
      return (height(k, 0) - height(before, 0)) * (after - k) >=
             (height(after, 0) - height(k, 0)) * (k - before);
    };
    int size = 0;
    for (int k = 0; k < labels; ++k) {
      while (size >= 2 && hidden(hull[size - 2], hull[size - 1], k)) --size;
      hull[size++] = k;
    }
    const auto limit = static_cast<std::int64_t>(hn::GetLane(top<V>()));
    for (int j = span.first, at = 0; j < span.end; ++j) {
      while (at + 1 < size && height(hull[at + 1], j) <= height(hull[at], j)) ++at;
      const auto least = static_cast<std::int64_t>(std::min<Exact>(height(hull[at], j), limit));
      numbers(envelope + j)[lane] = static_cast<Lane<V>>(least);
    }
  }
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
