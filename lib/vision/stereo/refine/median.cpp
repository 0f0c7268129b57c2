#include "stereo/refine/median.h"

#include "stereo/rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/refine/median.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace normprod::stereo::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int max_lanes = 32;
constexpr int max_taps = (2 * MedianWindow::max_radius + 1) * (2 * MedianWindow::max_radius + 1);
/// The difference in colour, summed over the channels, at which a tap's weight ends; it is less by
/// `distance_share` at the window's edge.
constexpr int colour_reach = 80;
constexpr float distance_share = 0.25;
/// In pixels. The median only has to pick the surface that the mean is then taken over.
constexpr float median_precision = 1;
constexpr float mean_reach = 2;

using Tag = hn::CappedTag<std::int16_t, max_lanes>;
using Vector = hn::Vec<Tag>;

HWY_INLINE Vector distance(Vector a, Vector b) { return hn::Abs(hn::Sub(a, b)); }

/// Filters a band of rows in 16-bit fixed point. Vectors run along a row.
class MedianBand {
 public:
  MedianBand(const cv::Mat1f& disparity, int scale, const View& view, DisparityRange range,
             MedianWindow window, cv::Range rows)
      : range_(range),
        reach_(window.radius * window.spacing),
        width_(view.size().width),
        pitch_(width_ + 2 * (reach_ + max_lanes)),
        plane_size_(static_cast<std::ptrdiff_t>(pitch_) * (rows.size() + 2 * reach_)),
        first_row_(rows.start),
        least_(static_cast<float>(range.min - 1)),
        steps_(std::min(32.0F, 32000.0F / (range.count() + 1))),
        planes_(4 * plane_size_) {
    for (int y = rows.start - reach_; y < rows.end + reach_; ++y) {
      load_row(disparity, scale, view, y);
    }
    for (int dy = -window.radius; dy <= window.radius; ++dy) {
      for (int dx = -window.radius; dx <= window.radius; ++dx) {
        const double remoteness = std::hypot(dx, dy) / window.radius;
        taps_.push_back(
            {(dy * pitch_ + dx) * window.spacing,
             static_cast<std::int16_t>(colour_reach * (1 - distance_share * remoteness))});
      }
    }
  }

  void filter_row(int y, float* out) {
    const Tag d;
    const int lanes = static_cast<int>(hn::Lanes(d));
    HWY_ALIGN std::array<std::int16_t, max_lanes> medians;
    HWY_ALIGN std::array<std::int16_t, max_lanes> sums;
    HWY_ALIGN std::array<std::int16_t, max_lanes> counts;
    for (int x = 0; x < width_; x += lanes) {
      const std::int16_t* centre = row(y) + x;
      const Vector median = bisect(centre);
      const Vector near = hn::Set(d, static_cast<std::int16_t>(mean_reach * steps_ + 1));
      Vector sum = hn::Zero(d);
      Vector count = hn::Zero(d);
      // Taps count in opposite pairs, so that the mean of a slanted plane stays on it.
      for (std::size_t tap = 0; tap <= taps_.size() / 2; ++tap) {
        const Vector a = hn::Sub(hn::LoadU(d, centre + taps_[tap].offset), median);
        const Vector b = hn::Sub(hn::LoadU(d, centre - taps_[tap].offset), median);
        const auto close = hn::Lt(hn::Max(hn::Abs(a), hn::Abs(b)), near);
        sum = hn::Add(sum, hn::IfThenElseZero(close, hn::Add(a, b)));
        count = hn::Sub(count, hn::VecFromMask(d, close));
      }
      hn::Store(median, d, medians.data());
      hn::Store(sum, d, sums.data());
      hn::Store(hn::Max(hn::Add(count, count), hn::Set(d, 1)), d, counts.data());
      const float unit = 1 / steps_;
      const float least = least_;
      const DisparityRange range = range_;
      for (int lane = 0, end = std::min(lanes, width_ - x); lane < end; ++lane) {
        out[x + lane] = range.clamp(
            least + unit * (medians[lane] + static_cast<float>(sums[lane]) / counts[lane]));
      }
    }
  }

 private:
  struct Tap {
    int offset;
    /// Its weight falls to zero at this difference in colour.
    std::int16_t reach;
  };

  std::int16_t* row(int y) { return &planes_[(y - first_row_ + reach_) * pitch_ + reach_]; }

  /// Repeats each of `count` values, in place.
  static void double_up(std::int16_t* values, int count) {
    const Tag d;
    const int lanes = static_cast<int>(hn::Lanes(d));
    for (int x = (count - 1) / lanes * lanes; x >= 0; x -= lanes) {
      const Vector vector = hn::LoadU(d, values + x);
      hn::StoreInterleaved2(vector, vector, d, values + 2 * x);
    }
  }

  void load_row(const cv::Mat1f& disparity, int scale, const View& view, int y) {
    const int source = std::clamp(y, 0, view.size().height - 1);
    const float* values = disparity[source / scale];
    std::int16_t* out = row(y);
    const float steps = steps_;
    const float lift = 0.5F - least_ * steps;  // The half rounds, in a form that vectorises.
    for (int x = 0, count = disparity.cols; x < count; ++x) {
      out[x] = static_cast<std::int16_t>(values[x] * steps + lift);
    }
    for (int held = scale; held > 1; held /= 2) double_up(out, (width_ - 1) / held + 1);
    for (int plane = 0; plane < 4; ++plane, out += plane_size_) {
      if (plane > 0) std::copy_n(view.colour[plane - 1][source], width_, out);
      std::fill_n(out - reach_, reach_, out[0]);
      std::fill_n(out + width_, reach_ + max_lanes, out[width_ - 1]);
    }
  }

  /// Fills `weights_`, and returns their sum.
  Vector weigh(const std::int16_t* centre) {
    const Tag d;
    const auto channel = [&](int plane, int offset) {
      return hn::LoadU(d, centre + plane * plane_size_ + offset);
    };
    const Vector blue = channel(1, 0);
    const Vector green = channel(2, 0);
    const Vector red = channel(3, 0);
    Vector total = hn::Zero(d);
    std::int16_t* out = weights_.data();
    for (const Tap tap : taps_) {
      const Vector unlike = hn::Add(
          hn::Add(distance(channel(1, tap.offset), blue), distance(channel(2, tap.offset), green)),
          distance(channel(3, tap.offset), red));
      const Vector like = hn::Max(hn::Sub(hn::Set(d, tap.reach), unlike), hn::Zero(d));
      const Vector weight = hn::ShiftRight<6>(hn::Mul(like, like));
      hn::Store(weight, d, out);
      out += max_lanes;
      total = hn::Add(total, weight);
    }
    return total;
  }

  /// The weighted median, by bisection. Within a surface, it ends before the taps are weighed.
  Vector bisect(const std::int16_t* centre) {
    const Tag d;
    Vector low = hn::LoadU(d, centre);
    Vector high = low;
    for (const Tap tap : taps_) {
      const Vector value = hn::LoadU(d, centre + tap.offset);
      low = hn::Min(low, value);
      high = hn::Max(high, value);
    }
    Vector half = hn::Zero(d);
    const Vector precision = hn::Set(d, static_cast<std::int16_t>(steps_ * median_precision));
    for (int round = 0;; ++round) {
      const Vector span = hn::Sub(high, low);
      const Vector middle = hn::Add(low, hn::ShiftRight<1>(span));
      const auto open = hn::Gt(span, precision);
      if (hn::AllFalse(d, open)) return middle;
      if (round == 0) half = hn::ShiftRight<1>(weigh(centre));
      Vector above = hn::Zero(d);
      const std::int16_t* weight = weights_.data();
      for (const Tap tap : taps_) {
        const auto higher = hn::Gt(hn::LoadU(d, centre + tap.offset), middle);
        above = hn::Add(above, hn::IfThenElseZero(higher, hn::Load(d, weight)));
        weight += max_lanes;
      }
      // A lane that is done stays as it is, so that the result does not depend on the lane count.
      const auto rises = hn::Gt(above, half);
      low = hn::IfThenElse(hn::And(rises, open), hn::Add(middle, hn::Set(d, 1)), low);
      high = hn::IfThenElse(hn::AndNot(rises, open), middle, high);
    }
  }

  HWY_ALIGN std::array<std::int16_t, max_taps * max_lanes> weights_;
  DisparityRange range_;
  int reach_;
  int width_;
  int pitch_;
  std::ptrdiff_t plane_size_;
  int first_row_;
  float least_;
  float steps_;
  /// Disparity, then the three colours, each with a border of `reach_`.
  std::vector<std::int16_t> planes_;
  std::vector<Tap> taps_;
};

}  // namespace

void filter_band(const cv::Mat1f& disparity, int scale, const View& view, DisparityRange range,
                 MedianWindow window, cv::Range rows, cv::Mat1f& result) {
  MedianBand band(disparity, scale, view, range, window, rows);
  for (int y = rows.start; y < rows.end; ++y) band.filter_row(y, result[y]);
}

}  // namespace normprod::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::stereo {

HWY_EXPORT(filter_band);

cv::Mat1f weighted_median(const cv::Mat1f& disparity, int scale, const View& view,
                          DisparityRange range, MedianWindow window) {
  static constexpr int band_rows = 32;
  cv::Mat1f result(view.size());
  tbb::parallel_for(0, result.rows, band_rows, [&](int first) {
    const cv::Range rows(first, std::min(first + band_rows, result.rows));
    HWY_DYNAMIC_DISPATCH(filter_band)(disparity, scale, view, range, window, rows, result);
  });
  return result;
}

}  // namespace normprod::stereo
#endif
