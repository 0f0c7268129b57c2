// What is compared of each pixel: census bits and gradients, a byte plane each.

#if defined(NORMPROD_STEREO_DESCRIPTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_STEREO_DESCRIPTOR_INL_H
#undef NORMPROD_STEREO_DESCRIPTOR_INL_H
#else
#define NORMPROD_STEREO_DESCRIPTOR_INL_H
#endif

#include "stereo/view.h"

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

HWY_BEFORE_NAMESPACE();
namespace normprod::stereo::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int gx_shift = 5;
constexpr int gy_shift = 6;
constexpr int gx_cap = 10;
constexpr int gy_cap = 8;
constexpr int inner_weight = 3;

/// A row of bytes that repeats its ends, so that a vector may be read at any column.
class PaddedRow {
 public:
  static constexpr int margin = 64;

  explicit PaddedRow(int width) : width_(width), bytes_(width + 2 * margin) {}

  std::uint8_t* data() { return &bytes_[margin]; }
  const std::uint8_t* data() const { return &bytes_[margin]; }
  void pad(std::uint8_t before, std::uint8_t after) {
    std::fill_n(bytes_.begin(), margin, before);
    std::fill_n(data() + width_, margin, after);
  }
  void pad() { pad(data()[0], data()[width_ - 1]); }

 private:
  int width_;
  std::vector<std::uint8_t> bytes_;
};

/// The descriptors of one image row. They are cheaper to compute again than to store.
class DescriptorRow {
 public:
  static constexpr int rings = 4;
  static constexpr int planes = rings + 2;

  explicit DescriptorRow(const View& view)
      : view_(view),
        width_(view.grey.cols),
        pitch_(width_ + 2 * PaddedRow::margin),
        window_(static_cast<std::size_t>(side) * pitch_),
        planes_(planes, PaddedRow(width_)) {
    held_.fill(-side);
  }

  HWY_FLATTEN void describe(int y) {
    std::array<const std::int16_t*, side> rows{};
    for (int dy = -radius; dy <= radius; ++dy) rows[dy + radius] = grey_row(y + dy);
    const hn::CappedTag<std::int16_t, PaddedRow::margin> d;
    const hn::Rebind<std::uint8_t, decltype(d)> bytes;
    for (int x = 0; x < width_; x += static_cast<int>(hn::Lanes(d))) {
      const auto at = [&](int dx, int dy) { return hn::LoadU(d, rows[dy + radius] + x + dx); };
      const auto store = [&](int plane, auto value) {
        hn::StoreU(hn::DemoteTo(bytes, value), bytes, planes_[plane].data() + x);
      };
      const auto centre = at(0, 0);
      // Whether each is brighter than the centre, of two neighbours and their three quarter turns.
      const auto ring = [&](cv::Point first, cv::Point second) {
        auto bits = hn::Zero(d);
        for (cv::Point tap : {first, second}) {
          for (int turn = 0; turn < 4; ++turn, tap = {-tap.y, tap.x}) {
            bits =
                hn::Sub(hn::Add(bits, bits), hn::VecFromMask(d, hn::Gt(at(tap.x, tap.y), centre)));
          }
        }
        return bits;
      };
      store(0, ring({1, 0}, {1, 1}));
      store(1, ring({2, 0}, {2, 2}));
      store(2, ring({2, 1}, {1, 2}));
      store(3, ring({3, 0}, {3, 3}));

      // Sobel's gradients.
      const auto across = hn::ShiftLeft<1>(hn::Sub(at(1, 0), at(-1, 0)));
      const auto down = hn::ShiftLeft<1>(hn::Sub(at(0, 1), at(0, -1)));
      const auto falling = hn::Sub(at(1, 1), at(-1, -1));
      const auto rising = hn::Sub(at(1, -1), at(-1, 1));
      const auto middle = hn::Set(d, 128);
      store(rings, hn::Add(middle, hn::ShiftRightSame(hn::Add(across, hn::Add(falling, rising)),
                                                      gx_shift)));
      store(rings + 1,
            hn::Add(middle, hn::ShiftRightSame(hn::Add(down, hn::Sub(falling, rising)), gy_shift)));
    }
    for (PaddedRow& plane : planes_) plane.pad();
  }

  /// The costs of this row's pixel `x` against a vector of `other`'s pixels from `column` on.
  template <class D>
  HWY_INLINE hn::Vec<D> distances(D d, int x, const DescriptorRow& other, int column) const {
    const auto own = [&](int plane) { return hn::Set(d, planes_[plane].data()[x]); };
    const auto theirs = [&](int plane) {
      return hn::LoadU(d, other.planes_[plane].data() + column);
    };
    const auto difference = [&](int plane, std::uint8_t cap) {
      const auto a = own(plane);
      const auto b = theirs(plane);
      return hn::Min(hn::Sub(hn::Max(a, b), hn::Min(a, b)), hn::Set(d, cap));
    };
    const auto bits = [&](int plane) {
      return hn::PopulationCount(hn::Xor(own(plane), theirs(plane)));
    };
    auto sum = hn::Add(difference(rings, gx_cap), difference(rings + 1, gy_cap));
    for (int plane = 1; plane < rings; ++plane) sum = hn::Add(sum, bits(plane));
    // The nearest ring counts three times: it is the least likely to lie across a depth edge.
    const auto nearest = bits(0);
    for (int count = 0; count < inner_weight; ++count) sum = hn::Add(sum, nearest);
    return sum;
  }

 private:
  static constexpr int radius = 3;
  static constexpr int side = 2 * radius + 1;

  /// Row `y` with its ends repeated, from a ring of the rows last used.
  const std::int16_t* grey_row(int y) {
    const int slot = (y + side) % side;
    std::int16_t* row = &window_[slot * pitch_ + radius];
    if (held_[slot] == y) return row;
    held_[slot] = y;
    std::copy_n(view_.grey[std::clamp(y, 0, view_.grey.rows - 1)], width_, row);
    std::fill_n(row - radius, radius, row[0]);
    std::fill_n(row + width_, radius, row[width_ - 1]);
    return row;
  }

  const View& view_;
  int width_;
  int pitch_;
  std::vector<std::int16_t> window_;
  std::array<int, side> held_{};
  std::vector<PaddedRow> planes_;
};

}  // namespace normprod::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
