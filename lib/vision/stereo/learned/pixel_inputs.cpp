#include "stereo/learned/pixel_inputs.h"

#include "stereo/cost/contrast.h"
#include "stereo/learned/encoding.h"
#include "stereo/rows.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/learned/pixel_inputs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "stereo/cost/descriptor-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::stereo::HWY_NAMESPACE {
namespace {

constexpr int count = std::tuple_size_v<Candidates>;
/// A candidate is tried at this many whole shifts around it, which one 32-bit word holds.
constexpr int shifts = 4;

/// A pixel's inputs. The first four have one for each candidate; but the second candidate's node is
/// the first's, so its place under `unlike_source` holds the curvature of the first one's cost.
enum Channel {
  cost = 0,
  slope = count,
  colour_cost = 2 * count,
  unlike_source = 3 * count,
  curvature = unlike_source + 1,
  contrast_across = 4 * count,
  contrast_down,
  detail,
  brightness,
  channels
};

/// Describes one row after another, a channel at a time, so that vectors run along the row.
class PixelRows {
 public:
  explicit PixelRows(const Strip& strip)
      : view_(strip.left.at(1)),
        means_(strip.left.at(node_side)),
        width_(strip.size().width),
        structure_{DescriptorRow<>(view_.grey), DescriptorRow<>(strip.right.at(1).grey)},
        colour_{ColourRow(view_), ColourRow(strip.right.at(1))},
        contrast_(view_) {}

  HWY_FLATTEN void describe(int y, const Candidates* candidates, std::int16_t* out) {
    for (const Side side : {left_side, right_side}) {
      structure_[side].describe(y);
      colour_[side].describe(y);
    }
    repeat(structure_.left.planes(), descriptor_planes, own_structure_);
    repeat(colour_.left.planes(), 3, own_colour_);
    for (int k = 0; k < count; ++k) {
      try_candidate(y, candidates, k);
      if (unlike_source + k != curvature) compare_with_source(y, candidates, k);
    }
    describe_alone(y);
    const std::int16_t* planes = channels_.data();
    for (int x = 0, width = width_; x < width; ++x, out += (x % 2 == 0 ? 3 : 1) * channels) {
      for (int channel = 0; channel < channels; ++channel)
        out[channel] = planes[channel * width + x];
    }
  }

 private:
  std::int16_t* channel(int index) { return &channels_[index * width_]; }

  /// Gives each pixel a word of copies.
  void repeat(Planes from, int planes, PaddedPlanes& to) const {
    for (int plane = 0; plane < planes; ++plane) {
      std::transform(from[plane], from[plane] + width_,
                     reinterpret_cast<std::uint32_t*>(to.plane(plane)),
                     [](std::uint8_t value) { return value * 0x01010101U; });
    }
  }

  /// Gives each pixel the word that begins at its first column.
  template <int planes>
  void gather(Planes from, PaddedPlanes& to) const {
    std::uint8_t* out = to.plane(0);
    const std::ptrdiff_t pitch = to.planes().pitch();
    for (const int column : columns_) {
      for (int plane = 0; plane < planes; ++plane)
        std::memcpy(out + plane * pitch, from[plane] + column, shifts);
      out += shifts;
    }
  }

  void try_candidate(int y, const Candidates* candidates, int k) {
    const int width = width_;
    float* __restrict fractions = fractions_.data();
    int* __restrict columns = columns_.data();
    for (int x = 0; x < width; x += node_side, ++candidates) {
      const Candidate candidate = (*candidates)[k];
      for (int within = 0; within < node_side; ++within)
        fractions[x + within] = candidate.at(y, within);
    }
    for (int x = 0; x < width; ++x) {
      const float place = static_cast<float>(x) - fractions[x];
      const float whole = std::floor(place);
      fractions[x] = place - whole;
      columns[x] = std::min(std::max(static_cast<int>(whole) - 1, -max_lanes), width);
    }
    gather<descriptor_planes>(structure_.right.planes(), other_structure_);
    gather<3>(colour_.right.planes(), other_colour_);

    const hn::CappedTag<std::uint8_t, max_lanes> d;
    auto* __restrict costs = reinterpret_cast<std::uint8_t*>(costs_.data());
    auto* __restrict colour_costs = reinterpret_cast<std::uint8_t*>(colour_costs_.data());
    const std::array planes{own_structure_.planes(), other_structure_.planes(),
                            own_colour_.planes(), other_colour_.planes()};
    for (int at = 0; at < shifts * width; at += static_cast<int>(hn::Lanes(d))) {
      hn::StoreU(distances(d, planes[0].at(at), planes[1].at(at)), d, costs + at);
      hn::StoreU(colour_distance(d, planes[2].at(at), planes[3].at(at)), d, colour_costs + at);
    }
    interpolate(costs_, cost + k, -4096, {0, 256, 0});
    interpolate(costs_, slope + k, 0, {-256, 0, 256});
    interpolate(colour_costs_, colour_cost + k, -4096, {0, 192, 0});
    if (k == 0) interpolate(costs_, curvature, 0, {192, -384, 192});
  }

  /// A weighted sum of the costs at the candidate, and a pixel to either side.
  void interpolate(const std::vector<std::uint32_t>& words, int index, float offset,
                   std::array<float, 3> weights) {
    const std::uint32_t* in = words.data();
    const float* fractions = fractions_.data();
    std::int16_t* __restrict out = channel(index);
    for (int x = 0, width = width_; x < width; ++x) {
      const auto from = [&](int first) {
        float sum = 0;
        for (int k = 0; k < 3; ++k)
          sum += weights[k] * static_cast<std::int32_t>(in[x] >> 8 * (first + k) & 255U);
        return sum;
      };
      out[x] = static_cast<std::int16_t>(
          static_cast<int>(offset + from(0) + fractions[x] * (from(1) - from(0))));
    }
  }

  void compare_with_source(int y, const Candidates* candidates, int k) {
    std::ranges::fill(unlike_, 0);
    for (int plane = 0; plane < 3; ++plane) {
      const std::uint8_t* means = means_.colour[plane][0];
      std::transform(candidates, candidates + width_ / node_side, costs_.data(),
                     [=](const Candidates& all) { return means[all[k].source] * 0x01010101U; });
      widen(view_.colour[plane][y], reinterpret_cast<std::uint8_t*>(costs_.data()), width_,
            unlike_.data());
    }
    encode_contrasts(unlike_, unlike_source + k);
  }

  void encode_contrasts(const std::vector<std::uint8_t>& contrasts, int index) {
    std::ranges::transform(
        contrasts, channel(index),
        [codes = contrast_codes().data()](std::uint8_t step) { return codes[step]; });
  }

  void describe_alone(int y) {
    contrast_.describe(y);
    encode_contrasts(contrast_.across, contrast_across);
    encode_contrasts(contrast_.down, contrast_down);
    const auto& codes = contrast_codes();
    const std::int16_t* grey = view_.grey[y];
    const std::int16_t* mean = means_.grey[y / node_side];
    std::int16_t* __restrict details = channel(detail);
    for (int x = 0, width = width_; x < width; ++x) {
      const int step = (grey[x] - mean[x / node_side]) / 16;
      const int size = (codes[std::min(std::abs(step), 255)] - codes[0]) / 2;
      details[x] = static_cast<std::int16_t>(step < 0 ? -size : size);
    }
    std::transform(view_.colour[1][y], view_.colour[1][y] + width_, channel(brightness),
                   encode_level);
  }

  const View& view_;
  const View& means_;
  int width_;
  BothViews<DescriptorRow<>> structure_;
  BothViews<ColourRow> colour_;
  ContrastRow contrast_;
  PaddedPlanes own_structure_{shifts * width_, descriptor_planes};
  PaddedPlanes other_structure_{shifts * width_, descriptor_planes};
  PaddedPlanes own_colour_{shifts * width_, 3};
  PaddedPlanes other_colour_{shifts * width_, 3};
  std::vector<int> columns_ = std::vector<int>(width_);
  std::vector<float> fractions_ = std::vector<float>(width_);
  std::vector<std::uint32_t> costs_ = std::vector<std::uint32_t>(width_);
  std::vector<std::uint32_t> colour_costs_ = std::vector<std::uint32_t>(width_);
  std::vector<std::uint8_t> unlike_ = std::vector<std::uint8_t>(width_);
  std::vector<std::int16_t> channels_ = std::vector<std::int16_t>(channels * width_);
};

void describe_pixels(const Strip& strip, const Buffer<Candidates>& candidates, cv::Range rows,
                     network::FeatureMap& map) {
  PixelRows pixels(strip);
  for (int y = rows.start; y < rows.end; ++y) {
    pixels.describe(y, &candidates[y / node_side * strip.nodes().width],
                    map.at(y / 2, 0) + y % 2 * 2 * channels);
  }
}

}  // namespace
}  // namespace normprod::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::stereo {
namespace {

constexpr int node_channels = 16;

/// For each column of the right view, the greatest disparity of the nodes of a row that land on it.
std::vector<float> nearest_seen(std::span<const Modes> row) {
  const int width = static_cast<int>(row.size()) * node_side;
  std::vector<float> nearest(width, -INFINITY);
  for (int x = 0; x < std::ssize(row); ++x) {
    const int lands = x * node_side - cvRound(row[x].first);
    for (int at = std::max(lands, 0); at < std::min(lands + node_side, width); ++at) {
      nearest[at] = std::max(nearest[at], row[x].first);
    }
  }
  return nearest;
}

void describe_nodes(const Buffer<Modes>& modes, const Buffer<Candidates>& candidates, int y,
                    network::FeatureMap& map) {
  const cv::Size nodes = map.size();
  const std::span row(&modes[static_cast<std::size_t>(y) * nodes.width], nodes.width);
  const Modes* below = row.data() + (y + 1 < nodes.height ? nodes.width : 0);
  const std::vector<float> nearest = nearest_seen(row);
  const auto encode_mass = [](float mass) { return input(std::log(mass + 1e-4F) / 4 + 1); };
  for (int x = 0; x < nodes.width; ++x) {
    const Modes& own = row[x];
    const Candidates& planes = candidates[y * nodes.width + x];
    std::int16_t* out = map.at(y, x);
    *out++ = input(2 * own.first_mass - 1);
    *out++ = encode_mass(std::max(1 - own.first_mass, 0.0F));
    *out++ = encode_mass(own.second_mass);
    for (const int k : {1, 2, 3}) *out++ = encode_step(planes[k].disparity - own.first);
    for (const int k : {2, 3}) *out++ = input(2 * modes[planes[k].source].first_mass - 1);
    *out++ = input(4 * planes[0].across);
    *out++ = input(4 * planes[0].down);
    *out++ = encode_step(row[std::min(x + 1, nodes.width - 1)].first - own.first);
    *out++ = encode_step(below[x].first - own.first);
    // Positive where something nearer hides the candidate, and negative where it would hide that.
    for (const Candidate& plane : planes) {
      const int lands = x * node_side + node_side / 2 - cvRound(plane.disparity);
      const float cover = lands < 0 || lands >= std::ssize(nearest) ? INFINITY : nearest[lands];
      *out++ =
          input(cover == -INFINITY ? 0 : std::clamp((cover - plane.disparity) / 4, -1.0F, 1.0F));
    }
  }
}

}  // namespace

HWY_EXPORT(describe_pixels);

std::vector<network::FeatureMap> pixel_inputs(const Strip& strip, const Buffer<Modes>& modes,
                                              const Buffer<Candidates>& candidates) {
  std::vector<network::FeatureMap> maps;
  maps.emplace_back(strip.size() / 2, 4 * HWY_NAMESPACE::channels);
  maps.emplace_back(strip.nodes(), node_channels);
  for_bands(strip.nodes().height, [&](int first, int end) {
    HWY_DYNAMIC_DISPATCH(describe_pixels)
    (strip, candidates, {first * node_side, end * node_side}, maps[0]);
    for (int y = first; y < end; ++y) describe_nodes(modes, candidates, y, maps[1]);
  });
  return maps;
}

}  // namespace normprod::stereo
#endif
