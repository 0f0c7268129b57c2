#include "stereo/learned/forecast.h"

#include "stereo/rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/learned/forecast.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace normprod::stereo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr int chunk = 16;
constexpr hn::CappedTag<float, chunk> d;
using V = hn::Vec<decltype(d)>;

/// A pixel's outputs, as training/stereo/pixel_network.py reads them.
enum Head { shifts = 0, scores = 4, log_width = 8, sureness, joined_across, joined_down, heads };
constexpr int count = std::tuple_size_v<Candidates>;
constexpr float strongest_edge = 4;

/// Some pixels of a row, head by head.
struct Chunk {
  HWY_ALIGN float outputs[heads][chunk];
  HWY_ALIGN float bases[count][chunk];
};

struct Readings {
  HWY_ALIGN float best[chunk], rival[chunk], width[chunk], sureness[chunk];
  std::uint8_t handicap[chunk], across[chunk], down[chunk];
};

V all(float value) { return hn::Set(d, value); }
V exp(V x) { return hn::Exp(d, hn::Clamp(x, all(-30), all(30))); }
V logistic(V x) { return all(1) / (all(1) + exp(hn::Neg(x))); }

void store_bytes(V values, std::uint8_t* out) {
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(values)), bytes, out);
}

/// Candidates that nearly agree are one answer, with their odds added up.
struct Answer {
  V disparity;
  V odds;
};

/// Takes the likeliest answer's candidates out of `odds`.
HWY_INLINE Answer take_likeliest(const V (&disparities)[count], V (&odds)[count]) {
  const V tolerance = all(Forecast::tolerance);
  V centre = disparities[0];
  V most = all(0);
  for (const V& disparity : disparities) {
    V support = all(0);
    for (int k = 0; k < count; ++k) {
      const V nearness = hn::NegMulAdd(hn::Abs(disparities[k] - disparity),
                                       all(0.5F / Forecast::tolerance), all(1));
      support = hn::MulAdd(hn::ZeroIfNegative(nearness), odds[k], support);
    }
    centre = hn::IfThenElse(support > most, disparity, centre);
    most = hn::Max(most, support);
  }
  V mass = all(1e-20F);
  V moment = all(0);
  for (int k = 0; k < count; ++k) {
    const V share = hn::IfThenElseZero(hn::Abs(disparities[k] - centre) < tolerance, odds[k]);
    odds[k] -= share;
    mass += share;
    moment = hn::MulAdd(share, disparities[k] - centre, moment);
  }
  return {centre + moment / mass, mass};
}

HWY_INLINE void read_lanes(const Chunk& in, int at, Readings& out) {
  const auto head = [&](int index) { return hn::Load(d, in.outputs[index] + at); };
  V disparities[count];
  V odds[count];
  for (int k = 0; k < count; ++k) {
    disparities[k] = hn::Load(d, in.bases[k] + at) + head(shifts + k);
    odds[k] = exp(all(2) * (head(scores + k) - head(scores)));
  }
  const Answer best = take_likeliest(disparities, odds);
  const Answer rival = take_likeliest(disparities, odds);
  hn::Store(best.disparity, d, out.best + at);
  hn::Store(rival.disparity, d, out.rival + at);
  store_bytes(all(Forecast::cost_of_odds) * hn::Log(d, best.odds / rival.odds), out.handicap + at);
  hn::Store(exp(head(log_width) - all(1)), d, out.width + at);
  hn::Store(logistic(hn::MulAdd(head(sureness), all(2), all(2))), d, out.sureness + at);
  const auto weight = [&](Head joined) {
    return all(strongest_edge) * logistic(hn::MulAdd(head(joined), all(2), all(3)));
  };
  store_bytes(weight(joined_across), out.across + at);
  store_bytes(weight(joined_down), out.down + at);
}

void read_row(const network::FeatureMap& outputs, const Candidates* candidates, int y, int row,
              Forecast& forecast) {
  const float unit = outputs.unit();
  Chunk in;
  Readings out;
  for (int first = 0; first < forecast.best.cols; first += chunk) {
    for (int x = 0; x < chunk; ++x) {
      const std::int16_t* pixel = outputs.at(y / 2, (first + x) / 2) + (y % 2 * 2 + x % 2) * heads;
      for (int k = 0; k < heads; ++k) in.outputs[k][x] = unit * pixel[k];
      for (int k = 0; k < count; ++k)
        in.bases[k][x] = candidates[(first + x) / node_side][k].at(y, x);
    }
    for (int at = 0; at < chunk; at += static_cast<int>(hn::Lanes(d))) read_lanes(in, at, out);
    const auto keep = [&](const auto* values, auto& plane) {
      std::copy_n(values, std::min(chunk, plane.cols - first), plane[row] + first);
    };
    keep(out.best, forecast.best);
    keep(out.rival, forecast.rival);
    keep(out.handicap, forecast.handicap);
    keep(out.width, forecast.width);
    keep(out.sureness, forecast.sureness);
    keep(out.across, forecast.across);
    keep(out.down, forecast.down);
  }
}

}  // namespace
}  // namespace normprod::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::stereo {

HWY_EXPORT(read_row);

void Forecast::read(const network::FeatureMap& outputs, const Buffer<Candidates>& candidates,
                    int top, cv::Range rows) {
  const int nodes_across = 2 * outputs.size().width / node_side;
  const auto read_one = HWY_DYNAMIC_DISPATCH(read_row);
  for_rows(rows.size(), [&](int k) {
    const int y = rows.start + k - top;
    read_one(outputs, &candidates[y / node_side * nodes_across], y, top + y, *this);
  });
}

Buffer<Modes> Forecast::doubled(cv::Size nodes) const {
  constexpr int zoom = 2;
  constexpr int side = node_side / zoom;
  Buffer<Modes> modes(nodes.area());
  for_rows(nodes.height, [&](int y) {
    for (int x = 0; x < nodes.width; ++x) {
      const auto pixel = [&](int k) {
        return cv::Point(std::min(x * side + k % side, best.cols - 1),
                         std::min(y * side + k / side, best.rows - 1));
      };
      const cv::Point middle = pixel(side / 2 * (side + 1));
      float second = rival(middle);
      float sum = 0;
      float mass = 0;
      int agreeing = 0;
      for (int k = 0; k < side * side; ++k) {
        if (const float own = best(pixel(k)); std::abs(own - best(middle)) < tolerance) {
          sum += own;
          mass += sureness(pixel(k)) / (side * side);
          ++agreeing;
        } else {
          second = own;
        }
      }
      // Beliefs are sharper than sureness is, and the network expects them so.
      modes[y * nodes.width + x] = {zoom * sum / agreeing, zoom * second,
                                    1 - (1 - mass) * (1 - mass),
                                    (1 - mass) * (1 - mass) * (1 - mass) / 2};
    }
  });
  return modes;
}

}  // namespace normprod::stereo
#endif
