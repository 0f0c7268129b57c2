#include "stereo/learned/node_inputs.h"

#include "stereo/cost/consistency.h"
#include "stereo/cost/contrast.h"
#include "stereo/learned/encoding.h"
#include "stereo/rows.h"

#include <cstring>

namespace normprod::stereo {
namespace {

using network::FeatureMap;

constexpr int node_channels = 48;
constexpr int cell_channels = 24;
/// Brings each kind of cost to about ±1.5.
constexpr std::array<std::int16_t, NodeCosts::kinds> cost_gains{96, 96, 192, 64};
constexpr int largest_island = 2;

/// An earlier map of one view.
struct Guide {
  cv::Mat1f disparity;
  cv::Mat1b agreed;
};

/// What the other view does not bear out is most often hidden from it, and so is background.
void fill_from_background(Guide& guide) {
  const int width = guide.disparity.cols;
  for (int y = 0; y < guide.disparity.rows; ++y) {
    float* disparity = guide.disparity[y];
    const std::uint8_t* agreed = guide.agreed[y];
    for (int first = 0, end = 0; first < width; first = end + 1) {
      end = static_cast<int>(std::find(agreed + first, agreed + width, 255) - agreed);
      const float background = std::min(first > 0 ? disparity[first - 1] : INFINITY,
                                        end < width ? disparity[end] : INFINITY);
      if (background != INFINITY) std::fill(disparity + first, disparity + end, background);
    }
  }
}

BothViews<Guide> compare_views(const BothViews<cv::Mat1f>& maps) {
  BothViews<Guide> guides;
  for_both_sides([&](Side side) {
    guides[side] = {maps[side].clone(), agreement(side, maps, node_side, largest_island)};
  });
  fill_from_background(guides.left);
  return guides;
}

void describe_nodes(const Strip& strip, const NodeCosts& costs, const Guide& guide, cv::Range rows,
                    FeatureMap& map) {
  const auto& codes = contrast_codes();
  const View& means = strip.left.at(node_side);
  const cv::Size nodes = strip.nodes();
  ContrastRow of_pixels(strip.left.at(1));
  ContrastRow of_nodes(means);
  for (int y = rows.start; y < rows.end; ++y) {
    for (int row = 0; row < node_side; ++row) {
      of_pixels.describe(y * node_side + row);
      for (int x = 0; x < nodes.width; ++x) {
        std::int16_t* out = map.at(y, x) + 2 * node_side * row;
        for (int pixel = x * node_side; pixel < (x + 1) * node_side; ++pixel) {
          *out++ = codes[of_pixels.across[pixel]];
          *out++ = codes[of_pixels.down[pixel]];
        }
      }
    }
    of_nodes.describe(y);
    const float* own = guide.disparity[y];
    const float* below = guide.disparity[std::min(y + 1, nodes.height - 1)];
    for (int x = 0; x < nodes.width; ++x) {
      std::int16_t* out = map.at(y, x) + 2 * node_side * node_side;
      for (const cv::Mat1b& plane : means.colour) *out++ = encode_level(plane(y, x));
      *out++ = codes[of_nodes.across[x]];
      *out++ = codes[of_nodes.down[x]];
      const NodeCosts::Summary& summary = costs.summaries[y * nodes.width + x];
      for (int kind = 0; kind < NodeCosts::kinds; ++kind) {
        *out++ = static_cast<std::int16_t>(cost_gains[kind] * summary.mean[kind] - 8192);
        *out++ = static_cast<std::int16_t>(cost_gains[kind] * summary.least[kind] - 4096);
      }
      *out++ = input(guide.agreed(y, x) != 0 ? 1 : -1);
      *out++ = encode_step(own[std::min(x + 1, nodes.width - 1)] - own[x]);
      *out++ = encode_step(below[x] - own[x]);
    }
  }
}

/// Says where a cell lies, beside an earlier disparity. Tables make that a copy.
class Bearings {
 public:
  using OfLeft = std::array<std::int16_t, 4>;
  using OfRight = std::array<std::int16_t, 2>;

  Bearings() {
    for (int nearer = -reach; nearer <= reach; ++nearer) {
      const float centre = nearer - (cell_labels - 1) / 2.0F;
      const std::int16_t side = input(std::clamp(centre / 4, -1.0F, 1.0F));
      const std::int16_t far_side = input(centre / reach);
      const std::int16_t close = input(std::max(0.0F, 2 - std::abs(centre) / 2));
      of_left_[0][nearer + reach] = {side, far_side, 0, close};
      of_left_[1][nearer + reach] = {side, far_side, close, 0};
      of_right_[1][nearer + reach] = {side, close};
    }
  }

  /// `nearer` is the cell's greatest disparity less the earlier one.
  const OfLeft& of_left(bool agreed, int nearer) const { return of_left_[agreed][index(nearer)]; }
  const OfRight& of_right(bool agreed, int nearer) const {
    return of_right_[agreed][index(nearer)];
  }

 private:
  static constexpr int reach = 24;
  static int index(int nearer) { return std::clamp(nearer, -reach, reach) + reach; }

  std::array<std::array<OfLeft, 2 * reach + 1>, 2> of_left_{};
  std::array<std::array<OfRight, 2 * reach + 1>, 2> of_right_{};
};

void describe_cells(const Strip& strip, const NodeCosts& costs, const BothViews<Guide>& guides,
                    int y, FeatureMap& map) {
  static const Bearings bearings;
  constexpr int count = NodeCosts::kinds * cell_labels;
  const int width = strip.nodes().width;
  const int real_width = width - strip.padded_columns / node_side;
  const int cells = strip.cells();
  struct Node {
    std::array<std::int16_t, count> means;
    BothViews<int> earlier;
    BothViews<bool> agreed;
  };
  std::vector<Node> nodes(width);
  std::array<std::int16_t, count> gains;
  for (int k = 0; k < count; ++k) gains[k] = cost_gains[k / cell_labels];
  for (int x = 0; x < width; ++x) {
    const NodeCosts::Summary& summary = costs.summaries[y * width + x];
    for (int k = 0; k < count; ++k) nodes[x].means[k] = summary.mean[k / cell_labels];
    for (const Side side : {left_side, right_side}) {
      nodes[x].earlier[side] = cvRound(guides[side].disparity(y, x));
      nodes[x].agreed[side] = guides[side].agreed(y, x) != 0;
    }
  }

  const Node* row = nodes.data();
  for (int cell = 0; cell < cells; ++cell) {
    const int greatest = strip.range.max - cell * cell_labels;
    const float centre = greatest - (cell_labels - 1) / 2.0F;
    const int shift = cvRound(centre / node_side);
    const std::int16_t from_infinity = input(std::clamp(centre / 12, -1.0F, 1.0F) - 1);
    const std::int16_t outside = input(1);
    const std::uint8_t* in =
        &costs.cells[(static_cast<std::size_t>(y) * width * cells + cell) * count];
    std::int16_t* out = map.at(y, 0, cell);
    for (int x = 0; x < width; ++x, in += cells * count, out += cell_channels) {
      const Node& own = row[x];
      const Node& other = row[std::clamp(x - shift, 0, width - 1)];
      const bool inside = x >= shift && std::max(x, x - shift) < real_width;
#pragma omp simd
      for (int k = 0; k < count; ++k)
        out[k] = static_cast<std::int16_t>(gains[k] * (in[k] - own.means[k]));
      if (!inside) std::fill_n(out, count, 0);
      const auto& of_left = bearings.of_left(own.agreed.left, greatest - own.earlier.left);
      const auto& of_right =
          bearings.of_right(inside && other.agreed.right, greatest - other.earlier.right);
      std::memcpy(out + count, &of_left, sizeof of_left);
      std::memcpy(out + count + of_left.size(), &of_right, sizeof of_right);
      out[cell_channels - 2] = inside ? std::int16_t{0} : outside;
      out[cell_channels - 1] = from_infinity;
    }
  }
}

}  // namespace

std::vector<FeatureMap> node_inputs(const Strip& strip, const NodeCosts& costs,
                                    const BothViews<cv::Mat1f>& earlier) {
  const BothViews<Guide> guides = compare_views(earlier);
  std::vector<FeatureMap> maps;
  maps.emplace_back(strip.nodes(), node_channels);
  maps.emplace_back(network::Extent{strip.nodes(), strip.cells()}, cell_channels);
  for_bands(strip.nodes().height, [&](int first, int end) {
    describe_nodes(strip, costs, guides.left, {first, end}, maps[0]);
    for (int y = first; y < end; ++y) describe_cells(strip, costs, guides, y, maps[1]);
  });
  return maps;
}

}  // namespace normprod::stereo
