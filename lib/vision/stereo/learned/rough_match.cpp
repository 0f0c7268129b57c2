#include "stereo/learned/rough_match.h"

#include "stereo/cost/contrast.h"
#include "stereo/rows.h"

#include <normprod/solver/grid_solver.h>

#include <cstring>

namespace normprod::stereo {
namespace {

/// The same matches, as the right view's nodes see them.
Buffer<std::uint8_t> sheared(const Strip& strip, const Buffer<std::uint8_t>& costs) {
  const int width = strip.nodes().width;
  const int labels = strip.range.count();
  const int furthest = cvRound((strip.range.max - (cell_labels - 1) / 2.0) / node_side);
  Buffer<std::uint8_t> right(costs.size());
  for_rows(strip.nodes().height, [&](int y) {
    const std::uint8_t* from = &costs[static_cast<std::size_t>(y) * width * labels];
    std::uint8_t* to = &right[from - costs.data()];
    for (int x = 0; x < width; ++x) {
      for (int cell = 0; cell < labels / cell_labels; ++cell, to += cell_labels) {
        const int node = std::clamp(x + furthest - cell, 0, width - 1);
        std::memcpy(to, from + node * labels + cell * cell_labels, cell_labels);
      }
    }
  });
  return right;
}

}  // namespace

BothViews<cv::Mat1f> match_roughly(const Strip& strip, const NodeCosts& costs, double weight) {
  const cv::Size nodes = strip.nodes();
  const auto match = [&](const Pyramid& view, const Buffer<std::uint8_t>& own_costs) {
    const Buffer<std::uint8_t> weights = contrast_weights(view, node_side, {0, nodes.height});
    const GridProblem model{.width = nodes.width,
                            .height = nodes.height,
                            .labels = strip.range.count(),
                            .costs = {std::span(own_costs)},
                            .smoothness = {.weight = 2 * weight, .truncation = 5},
                            .edge_weights = {std::span(weights)}};
    GridSolution solution =
        GridSolver(model, {.polish = false, .update = Update::one_way}).run({.max_iterations = 1});
    cv::Mat1f disparity;
    cv::Mat1i(nodes.height, nodes.width, solution.labeling.data())
        .convertTo(disparity, CV_32F, -1, strip.range.max);
    return disparity;
  };
  BothViews<cv::Mat1f> maps;
  tbb::parallel_invoke([&] { maps.left = match(strip.left, costs.blended); },
                       [&] { maps.right = match(strip.right, sheared(strip, costs.blended)); });
  return maps;
}

}  // namespace normprod::stereo
