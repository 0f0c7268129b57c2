// Between arrays of [pixel][label], as callers have them, and the lanes' [label][pixel].

#if defined(NORMPROD_GRID_PIXEL_MAJOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_PIXEL_MAJOR_INL_H
#undef NORMPROD_GRID_PIXEL_MAJOR_INL_H
#else
#define NORMPROD_GRID_PIXEL_MAJOR_INL_H
#endif

#include "grid/engine/workspace.h"
#include "grid/layout/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// Turns one position of a strip at a time, in numbers of the floating-point type `Stage`.
template <class V, class Stage = std::conditional_t<saturates<V>, float, Lane<V>>>
class PixelMajor {
 public:
  using W = Vector<Stage>;
  /// Vectors of `Stage` for each label.
  static constexpr int groups = lane_count<V> / lane_count<W>;

  PixelMajor(int labels, Workspace& workspace)
      : labels_(labels),
        by_pixel_(workspace.take<Stage>((labels + side) * side)),
        by_label_(workspace.take<W>((labels + step) * groups)) {
    std::fill_n(by_pixel_, (labels + side) * side, 0);
    fill(by_label_, (labels + step) * groups, all<W>(0));
  }

  /// [label][group].
  W* by_label() const { return by_label_; }

  /// Fills `by_label` with `count` pixels, `stride` apart, and with 0 in the other lanes.
  template <class Source>
  HWY_INLINE W* load(const Source* array, std::size_t first_pixel, std::size_t stride,
                     int count) const {
    const std::size_t labels = labels_;
    const Source* first = array + first_pixel * labels;
    if (stride == 1) {
      convert(first, count * labels, by_pixel_);
    } else {
      for (int k = 0; k < count; ++k)
        convert(first + k * stride * labels, labels, by_pixel_ + k * labels);
    }
    std::fill(by_pixel_ + count * labels, by_pixel_ + side * labels, 0);
    for (int group = 0; group < groups; ++group) {
      const Stage* pixels = by_pixel_ + group * step * labels;
      W* out = by_label_ + group;
      for (std::size_t label = 0; label < labels; label += step) {
        transpose<W>(
            [&](int k) HWY_ATTR { return hn::LoadU(hn::DFromV<W>(), pixels + k * labels + label); },
            [&](int k, W values) HWY_ATTR { out[(label + k) * groups] = values; });
      }
    }
    return by_label_;
  }

  /// The way back, from `values` with a number for each lane of each label.
  template <class Number>
  void store(const Number* values, float* array, std::size_t first_pixel, std::size_t stride,
             int count) const {
    const std::size_t labels = labels_;
    convert(values, labels * side, numbers(by_label_));
    // A short last block spills into the next pixel, so it goes first, and the pixels in order.
    for (int label = (labels_ - 1) / step * step; label >= 0; label -= step) {
      for (int group = 0; group < groups; ++group) {
        W turned[step];
        transpose<W>([&](int k) HWY_ATTR { return by_label_[(label + k) * groups + group]; },
                     [&](int k, W pixel) HWY_ATTR { turned[k] = pixel; });
        for (int k = 0; k < step; ++k) {
          hn::StoreU(turned[k], hn::DFromV<W>(), by_pixel_ + (group * step + k) * labels + label);
        }
      }
    }
    float* first = array + first_pixel * labels;
    if (stride == 1) return convert(by_pixel_, count * labels, first);
    for (int k = 0; k < count; ++k)
      convert(by_pixel_ + k * labels, labels, first + k * stride * labels);
  }

 private:
  static constexpr int side = lane_count<V>;
  static constexpr int step = lane_count<W>;

  const int labels_;
  Stage* const by_pixel_;
  W* const by_label_;
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
