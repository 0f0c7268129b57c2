#include "stereo/matching_model.h"

#include "stereo/rows.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>

namespace normprod::stereo {
namespace {

constexpr float flat1 = 16;
constexpr float edge1 = 4;
constexpr float contrast1 = 24;
constexpr float flat2 = 8;
constexpr float edge2 = 2;
constexpr float contrast2 = 32;
constexpr float flat4 = 6;
constexpr float edge4 = 2;
constexpr float vertical_share = 1;
constexpr int window_reach = 2;

/// Weights for `count` edges between two runs of pixels of a view.
void weigh_edges(const View& view, cv::Point from, cv::Point to, int count, int stride,
                 std::uint8_t* __restrict weights) {
  const float k = from.y != to.y ? vertical_share : 1;
  const float flat = k * (stride == 1 ? flat1 : stride == 2 ? flat2 : flat4);
  const auto weakest = static_cast<std::uint8_t>(cvRound(k * (stride == 1   ? edge1
                                                              : stride == 2 ? edge2
                                                                            : edge4)));
  const auto contrast = static_cast<std::uint8_t>(stride == 1 ? contrast1 : contrast2);
  const auto gain =
      static_cast<std::uint16_t>(65536 * (flat - weakest + 0.5F) / (contrast * contrast));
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
  Buffer<std::uint8_t> weights(2 * nodes);
  for_rows(rows.size(), [&](int row) {
    const int y = rows.start + row;
    std::uint8_t* across = &weights[static_cast<std::size_t>(row) * width];
    weigh_edges(view, {0, y}, {1, y}, width - 1, matching.stride, across);
    across[width - 1] = 0;
    weigh_edges(view, {0, y}, {0, std::min(y + 1, rows.end - 1)}, width, matching.stride,
                across + nodes);
  });
  return weights;
}

/// A window holds the guide's disparity, and as much of the disparities around it as fits.
Buffer<std::int32_t> window_offsets(const Matching& matching, int labels, cv::Range rows) {
  const Estimate& guide = matching.own_guide;
  const int coarser = log2_of(guide.stride / matching.stride);
  const int width = matching.own.at(matching.stride).size().width;
  const cv::Range guide_rows(rows.start >> coarser, ((rows.end - 1) >> coarser) + 1);
  const cv::Mat1f disparity = guide.disparity.rowRange(guide_rows);
  const cv::Mat around = cv::Mat::ones(2 * window_reach + 1, 2 * window_reach + 1, CV_8U);
  cv::Mat1f least;
  cv::Mat1f most;
  cv::erode(disparity, least, around);
  cv::dilate(disparity, most, around);

  const float half = static_cast<float>(labels - 1) / 2;
  const float play = std::max(0.0F, half - 2);
  const int lowest = matching.least_shift();
  const int highest = lowest + matching.range.count() - labels;
  Buffer<std::int32_t> offsets(static_cast<std::size_t>(width) * rows.size());
  for_rows(rows.size(), [&](int row) {
    const int y = ((rows.start + row) >> coarser) - guide_rows.start;
    for (int x = 0; x < width; ++x) {
      const int at = x >> coarser;
      const float own = disparity(y, at);
      const float centre = std::clamp((least(y, at) + most(y, at)) / 2, own - play, own + play);
      offsets[static_cast<std::size_t>(row) * width + x] =
          std::clamp(cvRound(static_cast<float>(matching.side) * centre - half), lowest, highest);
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
  if (shape.labels < matching.range.count()) {
    model.offsets = window_offsets(matching, shape.labels, rows);
  }
  model.costs = matching_costs(matching, rows.start, model);
  return model;
}

cv::Mat1f disparities_of(const Matching& matching, const GridMrf& model,
                         const GridSolution& solution) {
  const auto& costs = std::get<Buffer<std::uint8_t>>(model.costs);
  const int first_shift = model.offsets.empty() ? matching.least_shift() : 0;
  cv::Mat1f disparity(model.height, model.width);
  for_rows(model.height, [&](int y) {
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
      disparity(y, x) = static_cast<float>(matching.side) * (first_shift + label + fraction);
    }
  });
  return disparity;
}

}  // namespace normprod::stereo
