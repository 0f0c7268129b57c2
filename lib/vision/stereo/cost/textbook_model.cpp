#include "stereo/cost/textbook_model.h"

#include "stereo/cost/contrast.h"
#include "stereo/rows.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>

namespace normprod::stereo {
namespace {

/// Where two lines of opposite slope through three costs meet, from the middle one.
float between_labels(int before, int at, int after) {
  const int slope = std::max(std::max(before, after) - at, 1);
  return static_cast<float>(std::clamp(before - after, -slope, slope)) / (2 * slope);
}

}  // namespace

GridProblem TextbookModel::shape() const {
  const cv::Size nodes = matching_.nodes();
  return {nodes.width, nodes.height, matching_.range.count(), {}, smoothness_};
}

GridMrf TextbookModel::of_rows(cv::Range rows) const {
  GridMrf model{matching_.nodes().width, rows.size(), matching_.range.count(),
                matching_costs(matching_, rows), smoothness_};
  if (follow_contrast_)
    model.edge_weights = contrast_weights(matching_.own, matching_.stride, rows);
  return model;
}

cv::Mat1f TextbookModel::disparities(const GridMrf& model, const GridSolution& solution,
                                     int /*first_row*/) const {
  const auto& costs = std::get<Buffer<std::uint8_t>>(model.costs);
  const auto side = static_cast<float>(matching_.side);
  cv::Mat1f disparity(model.height, model.width);
  for_rows(model.height, [&](int y) {
    float* out = disparity[y];
    for (int x = 0; x < model.width; ++x) {
      const std::size_t node = static_cast<std::size_t>(y) * model.width + x;
      const int label = solution.labeling[node];
      float fraction = 0;
      if (!solution.mean.empty() && std::abs(solution.mean[node] - label) < 1) {
        fraction = solution.mean[node] - label;
      } else if (label > 0 && label + 1 < model.labels) {
        const std::uint8_t* cost = &costs[node * model.labels + label];
        fraction = between_labels(cost[-1], cost[0], cost[1]);
      }
      out[x] = side * (matching_.least_shift() + label + fraction);
    }
  });
  return disparity;
}

/// The odds rise with the margins nearby, and fall with the jumps. A logistic regression gave this,
/// for the `plain` preset on Middlebury's 2005 and 2006 pairs.
cv::Mat1f TextbookModel::confidence(const cv::Mat1f& disparity, const cv::Mat1f& margin,
                                    float tolerance) const {
  cv::Mat1f steps;
  cv::morphologyEx(disparity, steps, cv::MORPH_GRADIENT, cv::Mat::ones(9, 9, CV_8U));
  cv::Mat1f margins;
  cv::blur(margin, margins, {9, 9});
  const cv::Mat1f odds = 2.1 * (1 + margins) / (1 + steps * (2 / tolerance));
  return odds / (1 + odds);
}

}  // namespace normprod::stereo
