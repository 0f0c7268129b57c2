// Data costs into lanes: scaled, rounded down, and measured from each pixel's least.

#if defined(NORMPROD_GRID_LANE_COSTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_LANE_COSTS_INL_H
#undef NORMPROD_GRID_LANE_COSTS_INL_H
#else
#define NORMPROD_GRID_LANE_COSTS_INL_H
#endif

#include "grid/engine/workspace.h"
#include "grid/layout/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// What the lanes leave out: the sum of each pixel's least cost, in units of energy.
struct Base {
  long double sum = 0;
  /// The same in absolute values, which bounds the rounding of `sum`.
  double magnitude = 0;

  Base operator+(const Base& other) const { return {sum + other.sum, magnitude + other.magnitude}; }
};

template <class V, class Source>
class CostReader {
 public:
  CostReader(std::span<const Source> source, int labels, double units, Workspace& workspace)
      : source_(source),
        labels_(labels),
        units_(sizeof(Stage) == 4 ? std::clamp(units, 0x1p-100, 0x1p100) : units),
        by_pixel_(workspace.take<Stage>((labels + side) * side)),
        by_label_(workspace.take<W>((labels + step) * groups)) {
    std::fill_n(by_pixel_, (labels + side) * side, 0);
  }

  /// Puts `count` pixels, `stride` apart, into the first lanes of `costs`, and 0 into the others.
  void read(std::size_t first_pixel, std::size_t stride, int count, V* costs) {
    const std::size_t labels = labels_;
    const Source* first = &source_[first_pixel * labels];
    if (stride == 1) {
      convert(first, count * labels, by_pixel_);
    } else {
      for (int k = 0; k < count; ++k)
        convert(first + k * stride * labels, labels, by_pixel_ + k * labels);
    }
    std::fill(by_pixel_ + count * labels, by_pixel_ + side * labels, 0);

    W leasts[groups];
    for (int group = 0; group < groups; ++group) leasts[group] = scale_group(group);
    convert(numbers(by_label_), labels * side, numbers(costs));

    double sum = 0;
    double magnitude = 0;
#pragma omp simd reduction(+ : sum, magnitude)
    for (int lane = 0; lane < side; ++lane) {
      sum += numbers(leasts)[lane];
      magnitude += std::abs(numbers(leasts)[lane]);
    }
    base = base + Base{sum / units_, magnitude / units_};
  }

  /// Of all the pixels read so far.
  Base base;

 private:
  /// Scaling by a power of two and rounding down are both exact in this type.
  using Stage =
      std::conditional_t<std::is_integral_v<Source> && sizeof(Lane<V>) <= 4, float, double>;
  using W = Vector<Stage>;
  static constexpr int side = lane_count<V>;
  static constexpr int step = lane_count<W>;
  static constexpr int groups = side / step;

  /// Turns one `W` of pixels from [pixel][label] into [label][pixel]. Returns their least costs.
  HWY_INLINE W scale_group(int group) const {
    const int labels = labels_;
    const W units = all<W>(units_);
    const Stage* pixels = by_pixel_ + group * step * labels;
    W* scaled = by_label_ + group;
    for (int label = 0; label < labels; label += step) {
      transpose<W>(
          [&](int k) HWY_ATTR { return hn::LoadU(hn::DFromV<W>(), pixels + k * labels + label); },
          [&](int k, W cost)
              HWY_ATTR { scaled[(label + k) * groups] = hn::Floor(hn::Mul(cost, units)); });
    }
    W least = scaled[0];
    for (int label = 1; label < labels; ++label) least = hn::Min(least, scaled[label * groups]);
    const W limit = all<W>(ceiling(precision_of<V>));
    for (int label = 0; label < labels; ++label) {
      scaled[label * groups] = hn::Min(hn::Sub(scaled[label * groups], least), limit);
    }
    return least;
  }

  const std::span<const Source> source_;
  const int labels_;
  const double units_;
  Stage* const by_pixel_;
  W* const by_label_;
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
