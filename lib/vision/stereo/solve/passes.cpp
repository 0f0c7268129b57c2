#include "stereo/solve/passes.h"

#include "stereo/refine/consistency.h"
#include "stereo/refine/median.h"
#include "stereo/refine/planes.h"
#include "stereo/rows.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>

namespace normprod::stereo {
namespace {

constexpr int most_nodes = 700'000;
/// Nodes × disparities of the first pass, which has no guide and so holds the whole range.
constexpr double most_first_costs = 120e6;

/// Matches that stand alone in no more pixels than this are taken for errors.
constexpr int island_pixels = 24;

/// The same prices, for labels that lie `step` disparities apart.
Smoothness in_steps_of(int step, Smoothness smoothness) {
  if (smoothness.penalty == Penalty::potts) return smoothness;
  const int factor = smoothness.penalty == Penalty::quadratic ? step * step : step;
  return {smoothness.penalty, smoothness.weight * factor, smoothness.truncation / factor};
}

}  // namespace

std::vector<int> pass_strides(cv::Size size, const StereoOptions& options) {
  int finest = 1;
  while (strided(size, finest).area() > most_nodes) finest *= 2;
  std::vector<int> strides = options.passes;
  for (int& stride : strides) stride = std::max(stride, finest);
  return strides;
}

Guides::Guides(const Pair& pair, const StereoOptions& options, MemoryBudget budget,
               const Progress& progress)
    : pair_(pair), options_(options), budget_(budget) {
  const cv::Size size = pair.left.at(1).size();
  std::vector<int> strides = pass_strides(size, options);
  if (strides.empty()) return;
  const double labels = pair.findings.range.count();
  int first = strides.front();
  while (strided(size, first).area() * labels > most_first_costs) first *= 2;
  if (first > strides.front()) strides.insert(strides.begin(), first);

  const auto count = static_cast<double>(strides.size());
  for (int pass = 0; pass < count; ++pass) {
    const Progress part = progress.part(pass / count, (pass + 1) / count);
    run_pass(strides[pass], part);
    if (!part.advance(1)) break;
  }
  segments_ = {};
}

int Guides::label_step(int stride) const {
  const bool first_pass = of(left_side).empty() && !options_.passes.empty();
  return first_pass && stride > 1 && !range_is_narrow() ? 2 : 1;
}

Matching Guides::matching(Side side, int stride) const {
  const Side other = opposite(side);
  return {side,   pair_.view(side), pair_.view(other), pair_.findings.range,
          stride, of(side),         of(other),         label_step(stride)};
}

ModelShape Guides::shape(int stride) const {
  const int count = pair_.findings.range.count();
  const int step = label_step(stride);
  const bool whole_range = of(left_side).empty() || range_is_narrow();
  ModelShape shape{options_.smoothness, options_.follow_contrast,
                   whole_range ? (count + step - 1) / step : options_.window};
  // Nodes that lie further apart differ by more on one slanted surface.
  if (stride > 1) shape.smoothness.truncation += 1;
  shape.smoothness = in_steps_of(step, shape.smoothness);
  return shape;
}

Estimate Guides::solve_view(Side side, int stride, const Progress& progress) {
  const GridOptions grid_options{.polish = false, .update = Update::one_way};
  const StereoSolution solution =
      solve_in_bands(matching(side, stride), shape(stride), {.max_iterations = 1}, grid_options,
                     budget_, progress);
  whole_ &= solution.whole;
  return {stride, solution.disparity};
}

void Guides::run_pass(int stride, const Progress& progress) {
  const bool first = of(left_side).empty();
  BothViews<Estimate> next;
  const auto solve_views = [&] {
    next[left_side] = solve_view(left_side, stride, progress.part(0, 0.4));
    next[right_side] = solve_view(right_side, stride, progress.part(0.4, 0.8));
  };
  // Segmenting takes one thread for each view, so it runs beside the solves.
  const auto segment_views = [&] {
    if (!options_.planes || (!first && of(left_side).stride == stride)) return;
    for_both_sides([&](Side side) {
      segments_[side] = std::make_unique<Segments>(pair_.view(side).at(stride));
    });
  };
  tbb::parallel_invoke(solve_views, segment_views);
  if (!first && progress.stopped()) return;

  for_both_sides([&](Side side) {
    next[side].status = cross_check(side, next[side], next[opposite(side)]);
    reject_islands(next[side], island_pixels / (stride * stride));
  });
  if (options_.planes) {
    for_both_sides([&](Side side) {
      next[side].plane = plane_map(side, next[side], next[opposite(side)], *segments_[side]);
    });
  }
  for_both_sides([&](Side side) {
    Estimate& estimate = next[side];
    fill_unmatched(side, pair_.findings.range, estimate);
    if (options_.median_radius == 0) return;
    estimate.disparity = weighted_median(estimate.disparity, 1, pair_.view(side).at(stride),
                                         pair_.findings.range, {options_.median_radius, 1});
  });
  estimates_ = next;
}

}  // namespace normprod::stereo
