#include "stereo/cost/matching_model.h"

#include "stereo/rows.h"

#include <algorithm>
#include <cmath>

namespace normprod::stereo {
namespace {

/// An edge's weight falls as a square from `flat` to `weakest`, which it reaches at `contrast`.
struct EdgeRule {
  std::uint8_t flat;
  std::uint8_t weakest;
  std::uint8_t contrast;
};

/// A coarser node's cost is a mean over more pixels, so its edges weigh less.
EdgeRule edge_rule(int stride) {
  if (stride == 1) return {20, 4, 24};
  return stride == 2 ? EdgeRule{9, 2, 26} : EdgeRule{5, 1, 26};
}

/// Weights for `count` edges between two runs of pixels of a view.
void weigh_edges(const View& view, cv::Point from, cv::Point to, int count, EdgeRule rule,
                 std::uint8_t* __restrict weights) {
  const std::uint8_t weakest = rule.weakest;
  const std::uint8_t contrast = rule.contrast;
  const auto gain =
      static_cast<std::uint16_t>(65536 * (rule.flat - weakest + 0.5) / (contrast * contrast));
  std::array<const std::uint8_t*, 3> a{};
  std::array<const std::uint8_t*, 3> b{};
  for (int channel = 0; channel < 3; ++channel) {
    a[channel] = view.colour[channel][from.y] + from.x;
    b[channel] = view.colour[channel][to.y] + to.x;
  }
  for (int x = 0; x < count; ++x) {
    const auto step = [&](int channel) -> std::uint8_t {
      const std::uint8_t p = a[channel][x];
      const std::uint8_t q = b[channel][x];
      return (p > q ? p : q) - (p > q ? q : p);
    };
    const std::uint8_t largest = std::max(std::max(step(0), step(1)), step(2));
    const std::uint16_t likeness = contrast - std::min(largest, contrast);
    const std::uint16_t squared = likeness * likeness;
    weights[x] = weakest + (static_cast<std::uint32_t>(squared) * gain >> 16);
  }
}

Buffer<std::uint8_t> edge_weights(const Matching& matching, cv::Range rows) {
  const View& view = matching.own.at(matching.stride);
  const int width = view.size().width;
  const std::size_t nodes = static_cast<std::size_t>(width) * rows.size();
  const EdgeRule rule = edge_rule(matching.stride);
  Buffer<std::uint8_t> weights(2 * nodes);
  for_rows(rows.size(), [&](int row) {
    const int y = rows.start + row;
    std::uint8_t* across = &weights[static_cast<std::size_t>(row) * width];
    weigh_edges(view, {0, y}, {1, y}, width - 1, rule, across);
    across[width - 1] = 0;
    weigh_edges(view, {0, y}, {0, std::min(y + 1, rows.end - 1)}, width, rule, across + nodes);
  });
  return weights;
}

/// Centres each node's window on the guide, as far as the range allows.
Buffer<std::int32_t> window_offsets(const Matching& matching, int labels, cv::Range rows) {
  const int coarser = log2_of(matching.own_guide.stride / matching.stride);
  const int width = matching.own.at(matching.stride).size().width;
  const auto side = static_cast<float>(matching.side);
  const float half = static_cast<float>(labels - 1) / 2;
  const int lowest = matching.least_shift();
  const int highest = lowest + matching.range.count() - labels;
  Buffer<std::int32_t> offsets(static_cast<std::size_t>(width) * rows.size());
  for_rows(rows.size(), [&](int row) {
    const float* guide = matching.own_guide.disparity[(rows.start + row) >> coarser];
    std::int32_t* out = &offsets[static_cast<std::size_t>(row) * width];
    for (int x = 0; x < width; ++x) {
      out[x] = std::clamp(cvRound(side * guide[x >> coarser] - half), lowest, highest);
    }
  });
  return offsets;
}

/// Where two lines of opposite slope through three costs meet, from the middle one.
float between_labels(int before, int at, int after) {
  const int slope = std::max(std::max(before, after) - at, 1);
  return static_cast<float>(std::clamp(before - after, -slope, slope)) / (2 * slope);
}

}  // namespace

GridMrf matching_model(const Matching& matching, const ModelShape& shape, cv::Range rows) {
  GridMrf model{.width = matching.own.at(matching.stride).size().width,
                .height = rows.size(),
                .labels = shape.labels,
                .smoothness = shape.smoothness};
  if (shape.follow_contrast) model.edge_weights = edge_weights(matching, rows);
  if (shape.labels * matching.label_step < matching.range.count()) {
    model.offsets = window_offsets(matching, shape.labels, rows);
  }
  model.costs = matching_costs(matching, rows.start, model);
  return model;
}

cv::Mat1f disparities_of(const Matching& matching, const GridMrf& model,
                         const GridSolution& solution) {
  const auto& costs = std::get<Buffer<std::uint8_t>>(model.costs);
  const auto step = static_cast<float>(matching.label_step);
  const auto side = static_cast<float>(matching.side);
  const float first_shift = (model.offsets.empty() ? matching.least_shift() : 0) + (step - 1) / 2;
  cv::Mat1f disparity(model.height, model.width);
  for_rows(model.height, [&](int y) {
    float* out = disparity[y];
    for (int x = 0; x < model.width; ++x) {
      const std::size_t node = static_cast<std::size_t>(y) * model.width + x;
      const int label = solution.labeling[node];
      const int index = label - model.offset(node);
      float fraction = 0;
      if (!solution.mean.empty() && std::abs(solution.mean[node] - label) < 1) {
        fraction = solution.mean[node] - label;
      } else if (index > 0 && index + 1 < model.labels) {
        const std::uint8_t* cost = &costs[node * model.labels + index];
        fraction = between_labels(cost[-1], cost[0], cost[1]);
      }
      out[x] = matching.range.clamp(side * (first_shift + step * (label + fraction)));
    }
  });
  return disparity;
}

}  // namespace normprod::stereo
