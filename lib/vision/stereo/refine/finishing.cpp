#include "stereo/refine/finishing.h"

#include "stereo/refine/consistency.h"
#include "stereo/refine/median.h"
#include "stereo/rows.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>

namespace normprod::stereo {
namespace {

constexpr int median_spacing = 2;
/// Each of these halves the confidence: so small a margin, and so high a step between neighbours.
constexpr float even_margin = 40;
constexpr float edge_height = 6;
/// What is left of the confidence where the views disagree.
constexpr float unmatched_trust = 0.15F;

/// The solver's margin where both views agree, spread a little, and lowered at depth edges.
cv::Mat1f confidence_of(const Estimate& estimate, const cv::Mat1f& margin,
                        const cv::Mat1f& disparity) {
  cv::Mat1f sure(margin.size());
  for_rows(sure.rows, [&](int y) {
    for (int x = 0; x < sure.cols; ++x) {
      const bool agreed = estimate.status.empty() || estimate.status(y, x) == matched;
      sure(y, x) =
          (agreed ? 1 : unmatched_trust) * (1 - even_margin / (margin(y, x) + even_margin));
    }
  });
  cv::Mat1f confidence = enlarged(sure, estimate.stride, disparity.size());
  cv::GaussianBlur(confidence, confidence, {7, 7}, 3);
  cv::Mat1f step;
  cv::morphologyEx(disparity, step, cv::MORPH_GRADIENT, cv::Mat::ones(3, 3, CV_8U));
  for_rows(step.rows, [&](int y) {
    for (int x = 0; x < step.cols; ++x) {
      const float steepness = step(y, x) / edge_height;
      confidence(y, x) = std::clamp(confidence(y, x) / (1 + steepness * steepness), 0.0F, 1.0F);
    }
  });
  return confidence;
}

}  // namespace

DisparityMap finish_map(const Pair& pair, const Guides& guides, const StereoOptions& options,
                        const StereoSolution& solution) {
  const View& view = pair.left.at(1);
  const DisparityRange range = pair.findings.range;
  Estimate estimate{options.stride, solution.disparity.clone()};
  const Estimate& guide = guides.of(left_side);
  if (!guide.empty()) {
    estimate.status = cross_check(left_side, estimate, guides.of(right_side));
  }
  if (options.finish && !guide.empty()) {
    if (options.planes) {
      estimate.plane = enlarged(guide.plane, guide.stride / options.stride, estimate.status.size());
    }
    fill_unmatched(left_side, range, estimate);
    // The model knew what is occluded, and has filled that from all sides.
    solution.disparity.copyTo(estimate.disparity, estimate.status == occluded);
  }

  DisparityMap map;
  map.disparity = !options.finish || options.median_radius == 0
                      ? enlarged(estimate.disparity, options.stride, view.size())
                      : weighted_median(estimate.disparity, options.stride, view, range,
                                        {options.median_radius, median_spacing});
  if (options.confidence) map.confidence = confidence_of(estimate, solution.margin, map.disparity);
  return map;
}

}  // namespace normprod::stereo
