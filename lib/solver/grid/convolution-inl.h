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

#include "grid/lanes-inl.h"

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

/// The terms from one side (those met earlier on the way from `start` in steps of ±1) for linear
/// smoothness, added to `sums`. A recursion cannot drop the terms that leave its window without
/// subtracting, so it restarts every `radius` labels, and takes the rest of each window from the
/// suffixes of the block before (van Herk's scheme). `suffixes` has room for `radius` values.
template <class Semiring, class Value, class V>
void add_linear_side(const Semiring& ring, const Value* values, const V* factors, int radius,
                     int start, int step, int count, Value* suffixes, Value* sums) {
  for (int block = 0; block < count; block += radius) {
    const int first = start + block * step;
    Value suffix = ring.none();
    for (int back = 1; back <= radius; ++back) {
      suffix = ring.plus(suffix, ring.times(values[first - back * step], factors[back]));
      suffixes[radius - back] = suffix;
    }
    Value recent = ring.none();
    for (int k = 0; k < std::min(radius, count - block); ++k) {
      const int j = first + k * step;
      sums[j] = ring.plus(sums[j], ring.plus(recent, ring.times(suffixes[k], factors[k])));
      recent = ring.times(ring.plus(recent, values[j]), factors[1]);
    }
  }
}

/// Linear smoothness at T = 0, with no limit on the radius. The span must cover every value.
template <class V>
void linear_envelope(const V* values, V weight, Span span, V* envelope) {
  V running = top<V>();
  for (int j = span.first; j < span.end; ++j) {
    envelope[j] = running = hn::Min(values[j], add(running, weight));
  }
  for (int j = span.end - 2; j >= span.first; --j) {
    envelope[j] = running = hn::Min(envelope[j], add(running, weight));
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
