// Data costs into lanes: scaled, measured from each pixel's least, and rounded down in such a way
// that one label, its anchor, loses nothing.

#if defined(NORMPROD_GRID_LANE_COSTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_LANE_COSTS_INL_H
#undef NORMPROD_GRID_LANE_COSTS_INL_H
#else
#define NORMPROD_GRID_LANE_COSTS_INL_H
#endif

#include "grid/layout/pixel_major-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

template <class V, class Source>
class CostReader {
 public:
  CostReader(std::span<const Source> source, int labels, double units, Workspace& workspace)
      : source_(source),
        labels_(labels),
        units_(sizeof(Stage) == 4 ? std::clamp(units, 0x1p-100, 0x1p100) : units),
        turner_(labels, workspace) {}

  /// Puts `count` pixels, `stride` apart, into the first lanes of `costs`, and 0 into the others.
  /// Without `anchors`, each pixel's is its cheapest label.
  void read(std::size_t first_pixel, std::size_t stride, int count, V* costs,
            const Lane<V>* anchors = nullptr) {
    W* given = turner_.load(source_.data(), first_pixel, stride, count);
    W leasts[groups];
    W labels[groups];
    if (anchors != nullptr) convert(anchors, side, numbers(labels));
    for (int group = 0; group < groups; ++group) {
      leasts[group] = scale(given + group, anchors != nullptr ? &labels[group] : nullptr);
    }
    convert(numbers(given), labels_ * side, numbers(costs));

    double sum = 0;
    double magnitude = 0;
#pragma omp simd reduction(+ : sum, magnitude)
    for (int lane = 0; lane < side; ++lane) {
      sum += numbers(leasts)[lane];
      magnitude += std::abs(numbers(leasts)[lane]);
    }
    base = base + Base{sum, magnitude};
  }

  /// Of all the pixels read so far.
  Base base;

 private:
  /// Scaling by a power of two and rounding down are exact in this type, and so are whole
  /// differences.
  using Stage =
      std::conditional_t<std::is_integral_v<Source> && sizeof(Lane<V>) <= 4, float, double>;
  using W = Vector<Stage>;
  static constexpr int side = lane_count<V>;
  static constexpr int groups = PixelMajor<V, Stage>::groups;

  /// Scales one group of pixels in place, and returns the costs that have become 0.
  HWY_INLINE W scale(W* costs, const W* anchors) const {
    const int end = labels_ * groups;
    W least = costs[0];
    for (int at = groups; at < end; at += groups) least = hn::Min(least, costs[at]);
    const W units = all<W>(units_);
    const W limit = all<W>(ceiling(precision_of<V>));
    W anchor = least;
    for (int l = 0; anchors != nullptr && l < labels_; ++l) {
      const W cost = costs[l * groups];
      const auto unclipped = hn::Lt(hn::Mul(hn::Sub(cost, least), units), limit);
      anchor = hn::IfThenElse(hn::And(hn::Eq(*anchors, all<W>(l)), unclipped), cost, anchor);
    }
    const W height = hn::Ceil(hn::Mul(hn::Sub(anchor, least), units));
    for (int at = 0; at < end; at += groups) {
      costs[at] =
          hn::Min(hn::Add(hn::Floor(hn::Mul(hn::Sub(costs[at], anchor), units)), height), limit);
    }
    return hn::Sub(anchor, hn::Div(height, units));
  }

  const std::span<const Source> source_;
  const int labels_;
  const double units_;
  const PixelMajor<V, Stage> turner_;
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
