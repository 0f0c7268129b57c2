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
  /// Outside the image, a match then costs what it does at the nearest column inside.
  void repeat_ends(int index) {
    std::uint8_t* row = plane(index);
    std::fill_n(row - max_lanes, max_lanes, row[0]);
    std::fill_n(row + width_, max_lanes, row[width_ - 1]);
  }

 private:
  int width_;
  std::vector<std::uint8_t> bytes_;
};

/// One pixel of some planes, for every lane.
struct Pixel {
  Planes planes;
};

template <class D>
HWY_INLINE hn::Vec<D> load(D d, Pixel pixel, int plane) {
  return hn::Set(d, *pixel.planes[plane]);
}

template <class D>
HWY_INLINE hn::Vec<D> load(D d, Planes planes, int plane) {
  return hn::LoadU(d, planes[plane]);
}

// Each distance is of a `Pixel`, or a vector of pixels, from a vector of the other view's.

template <class D, class Own>
HWY_INLINE hn::Vec<D> difference(D d, Own own, Planes other, int plane) {
  const auto a = load(d, own, plane);
  const auto b = load(d, other, plane);
  return hn::Sub(hn::Max(a, b), hn::Min(a, b));
}

/// In bits (Zabih and Woodfill 1994): 48 at most.
template <class D, class Own>
HWY_INLINE hn::Vec<D> census_distance(D d, Own own, Planes other) {
  const auto bits = [&](int plane) {
    return hn::PopulationCount(hn::Xor(load(d, own, plane), load(d, other, plane)));
  };
  // The nearest ring counts three times: it is the least likely to lie across a depth edge.
  const auto nearest = bits(0);
  auto sum = hn::Add(nearest, hn::Add(nearest, nearest));
  for (int ring = 1; ring < census_rings; ++ring) sum = hn::Add(sum, bits(ring));
  return sum;
}

/// 18 at most.
template <class D, class Own>
HWY_INLINE hn::Vec<D> gradient_distance(D d, Own own, Planes other) {
  return hn::Add(hn::Min(difference(d, own, other, census_rings), hn::Set(d, 10)),
                 hn::Min(difference(d, own, other, census_rings + 1), hn::Set(d, 8)));
}

/// The two together, which exposure hardly changes.
template <class D, class Own>
HWY_INLINE hn::Vec<D> distances(D d, Own own, Planes other) {
  return hn::Add(census_distance(d, own, other), gradient_distance(d, own, other));
}

/// Between two `ColourRow`s: 60 at most.
template <class D, class Own>
HWY_INLINE hn::Vec<D> colour_distance(D d, Own own, Planes other) {
  auto sum = difference(d, own, other, 0);
  for (const int plane : {1, 2}) sum = hn::SaturatedAdd(sum, difference(d, own, other, plane));
  return hn::Min(sum, hn::Set(d, 60));
}

class ColourRow {
 public:
  explicit ColourRow(const View& view) : view_(view), planes_(view.grey.cols, 3) {}

  void describe(int y) {
    for (int channel = 0; channel < 3; ++channel) {
      std::copy_n(view_.colour[channel][y], view_.grey.cols, planes_.plane(channel));
      planes_.repeat_ends(channel);
    }
  }

  Planes planes() const { return planes_.planes(); }

 private:
  const View& view_;
  PaddedPlanes planes_;
};

/// The descriptors of one image row. They are cheaper to compute again than to store. Their taps
/// lie `spacing` pixels apart.
template <int spacing = 1>
class DescriptorRow {
 public:
  explicit DescriptorRow(const cv::Mat1s& grey)
      : grey_(grey),
        width_(grey.cols),
        pitch_(width_ + 2 * max_lanes),
        window_(static_cast<std::size_t>(side) * pitch_),
        planes_(width_, descriptor_planes) {
    held_.fill(-side);
  }

  HWY_FLATTEN void describe(int y) {
    std::array<const std::int16_t*, side> rows{};
    for (int dy = -radius; dy <= radius; dy += spacing) rows[dy + radius] = grey_row(y + dy);
    const hn::CappedTag<std::int16_t, max_lanes> d;
    const hn::Rebind<std::uint8_t, decltype(d)> bytes;
    std::uint8_t* out = planes_.plane(0);
    const std::ptrdiff_t pitch = planes().pitch();
    for (int x = 0, width = width_; x < width; x += static_cast<int>(hn::Lanes(d))) {
      const auto at = [&](int dx, int dy) {
        return hn::LoadU(d, rows[spacing * dy + radius] + x + spacing * dx);
      };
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
    for (int plane = 0; plane < descriptor_planes; ++plane) planes_.repeat_ends(plane);
  }

  Planes planes() const { return planes_.planes(); }

 private:
  static constexpr int radius = 3 * spacing;
  static constexpr int side = 2 * radius + 1;

  /// Row `y` with its ends repeated, from a ring of the rows last used.
  const std::int16_t* grey_row(int y) {
    const int slot = (y + side) % side;
    std::int16_t* row = &window_[slot * pitch_ + radius];
    if (held_[slot] == y) return row;
    held_[slot] = y;
    std::copy_n(grey_[std::clamp(y, 0, grey_.rows - 1)], width_, row);
    std::fill_n(row - radius, radius, row[0]);
    std::fill_n(row + width_, radius, row[width_ - 1]);
    return row;
  }

  const cv::Mat1s& grey_;
  int width_;
  int pitch_;
  std::vector<std::int16_t> window_;
  std::array<int, side> held_{};
  PaddedPlanes planes_;
};

}  // namespace normprod::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
