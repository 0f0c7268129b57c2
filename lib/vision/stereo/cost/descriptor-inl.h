// What is compared of each pixel: census bits and gradients, a byte plane each.

#if defined(NORMPROD_STEREO_DESCRIPTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_STEREO_DESCRIPTOR_INL_H
#undef NORMPROD_STEREO_DESCRIPTOR_INL_H
#else
#define NORMPROD_STEREO_DESCRIPTOR_INL_H
#endif

#include "stereo/prepare/view.h"

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

HWY_BEFORE_NAMESPACE();
namespace normprod::stereo::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int max_lanes = 64;
constexpr int census_rings = 4;
/// The census rings, then the gradients across and down.
constexpr int descriptor_planes = census_rings + 2;

/// A place in several padded rows of bytes.
struct Planes {
  const std::uint8_t* first;
  int width;

  const std::uint8_t* operator[](int plane) const { return first + plane * pitch(); }
  std::ptrdiff_t pitch() const { return width + 2 * max_lanes; }
  /// From column 0 to any column. A vector that lies wholly outside the row reads the padding.
  Planes at(int column) const { return {first + std::clamp(column, -max_lanes, width), width}; }
};

class PaddedPlanes {
 public:
  PaddedPlanes(int width, int count) : width_(width), bytes_((width + 2 * max_lanes) * count) {}

  Planes planes() const { return {&bytes_[max_lanes], width_}; }
  std::uint8_t* plane(int index) { return &bytes_[max_lanes + index * planes().pitch()]; }
  void pad(int index, std::uint8_t before, std::uint8_t after) {
    std::fill_n(plane(index) - max_lanes, max_lanes, before);
    std::fill_n(plane(index) + width_, max_lanes, after);
  }

 private:
  int width_;
  std::vector<std::uint8_t> bytes_;
};

/// The costs of one pixel against a vector of the other view's pixels: 66 at most.
template <class D>
HWY_INLINE hn::Vec<D> distances(D d, Planes own, Planes other) {
  const auto bits = [&](int plane) {
    return hn::PopulationCount(hn::Xor(hn::Set(d, *own[plane]), hn::LoadU(d, other[plane])));
  };
  const auto difference = [&](int plane, std::uint8_t cap) {
    const auto a = hn::Set(d, *own[plane]);
    const auto b = hn::LoadU(d, other[plane]);
    return hn::Min(hn::Sub(hn::Max(a, b), hn::Min(a, b)), hn::Set(d, cap));
  };
  // The nearest ring counts three times: it is the least likely to lie across a depth edge.
  const auto nearest = bits(0);
  auto sum = hn::Add(nearest, hn::Add(nearest, nearest));
  for (int ring = 1; ring < census_rings; ++ring) sum = hn::Add(sum, bits(ring));
  return hn::Add(sum, hn::Add(difference(census_rings, 10), difference(census_rings + 1, 8)));
}

/// The descriptors of one image row. They are cheaper to compute again than to store.
class DescriptorRow {
 public:
  explicit DescriptorRow(const View& view)
      : view_(view),
        width_(view.grey.cols),
        pitch_(width_ + 2 * max_lanes),
        window_(static_cast<std::size_t>(side) * pitch_),
        planes_(width_, descriptor_planes) {
    held_.fill(-side);
  }

  HWY_FLATTEN void describe(int y) {
    std::array<const std::int16_t*, side> rows{};
    for (int dy = -radius; dy <= radius; ++dy) rows[dy + radius] = grey_row(y + dy);
    const hn::CappedTag<std::int16_t, max_lanes> d;
    const hn::Rebind<std::uint8_t, decltype(d)> bytes;
    std::uint8_t* out = planes_.plane(0);
    const std::ptrdiff_t pitch = planes().pitch();
    for (int x = 0, width = width_; x < width; x += static_cast<int>(hn::Lanes(d))) {
      const auto at = [&](int dx, int dy) { return hn::LoadU(d, rows[dy + radius] + x + dx); };
      const auto store = [&](int plane, auto value) {
        hn::StoreU(hn::DemoteTo(bytes, value), bytes, out + plane * pitch + x);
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
      store(census_rings,
            hn::Add(middle, hn::ShiftRight<5>(hn::Add(across, hn::Add(falling, rising)))));
      store(census_rings + 1,
            hn::Add(middle, hn::ShiftRight<6>(hn::Add(down, hn::Sub(falling, rising)))));
    }
    // Outside the image, a match costs what it does at the nearest column inside.
    for (int plane = 0; plane < descriptor_planes; ++plane) {
      planes_.pad(plane, planes_.plane(plane)[0], planes_.plane(plane)[width_ - 1]);
    }
  }

  Planes planes() const { return planes_.planes(); }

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
  PaddedPlanes planes_;
};

}  // namespace normprod::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
