#include "stereo/passes.h"

#include "stereo/consistency.h"
#include "stereo/median.h"
#include "stereo/planes.h"

#include <tbb/parallel_for_each.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>

namespace normprod::stereo {
namespace {

static constexpr int most_nodes = 700'000;
/// Nodes × labels of the first pass, which has no guide and so holds the whole range.
static constexpr double most_first_costs = 60e6;

constexpr int pass_iterations = 1;
constexpr float coarse_truncation = 1.34;
constexpr float coarse_truncation4 = 1.34;
constexpr int island_pixels = 40;
constexpr int complete_right = 0;
constexpr int pass_radius = 3;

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
    run_pass(strides[pass], pass + 1 == count, part);
    if (!part.advance(1)) break;
  }
  segments_ = {};
}

Matching Guides::matching(Side side, int stride) const {
  return {side,   pair_.view(side), pair_.view(opposite(side)), pair_.findings.range,
          stride, of(side),         of(opposite(side))};
}

ModelShape Guides::shape(int stride) const {
  const int count = pair_.findings.range.count();
  const bool whole_range = of(left_side).empty() || count <= 2 * options_.window;
  ModelShape shape{options_.smoothness, options_.follow_contrast,
                   whole_range ? count : options_.window};
  // Nodes that lie further apart differ by more on one slanted surface.
  if (stride > 1)
    shape.smoothness.truncation = std::round(shape.smoothness.truncation *
                                             (stride > 2 ? coarse_truncation4 : coarse_truncation));
  return shape;
}

void Guides::run_pass(int stride, bool last, const Progress& progress) {
  // The last pass's right view only says what is visible, so its gaps can stay.
  const std::vector<Side> completed =
      last && !complete_right ? std::vector{left_side} : std::vector{left_side, right_side};
  std::array<Estimate, 2> next;
  const auto solve_views = [&] {
    for (const int view : {0, 1}) {
      const Matching matched_view = matching(view == 0 ? left_side : right_side, stride);
      next[view] = {stride,
                    solve_in_bands(matched_view, shape(stride), {.max_iterations = pass_iterations},
                                   {.polish = false, .widest = Precision::int16}, budget_,
                                   progress.part(0.4 * view, 0.4 * (view + 1)))
                        .disparity};
    }
  };
  const auto segment_views = [&] {
    if (!options_.planes || (!of(left_side).empty() && of(left_side).stride == stride)) return;
    tbb::parallel_for_each(completed, [&](Side side) {
      segments_[side == right_side] = segment(pair_.view(side).at(stride));
    });
  };
  tbb::parallel_invoke(solve_views, segment_views);
  if (!of(left_side).empty() && progress.stopped()) return;

  next[0].status = cross_check(left_side, next[0], next[1]);
  next[1].status = cross_check(right_side, next[1], next[0]);
  tbb::parallel_for_each(completed, [&](Side side) { complete(side, next[side == right_side]); });
  estimates_ = next;
}

void Guides::complete(Side side, Estimate& estimate) const {
  const DisparityRange range = pair_.findings.range;
  reject_islands(estimate, island_pixels / (estimate.stride * estimate.stride));
  if (options_.planes) estimate.plane = fit_planes(estimate, segments_[side == right_side]);
  fill_unmatched(side, range, estimate);
  if (options_.median_radius == 0 || pass_radius == 0) return;
  estimate.disparity = weighted_median(
      estimate.disparity, 1, pair_.view(side).at(estimate.stride), range,
      {std::min(pass_radius, options_.median_radius), estimate.stride == 1 ? 2 : 1});
}

}  // namespace normprod::stereo
