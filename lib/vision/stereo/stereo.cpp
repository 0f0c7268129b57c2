#include <normprod/vision/stereo.h>

#include "stereo/refine/finishing.h"
#include "stereo/refine/median.h"

#include <fmt/core.h>

#include <normprod/core/require.h>

#include <normprod/core/errors.h>

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <bit>
#include <limits>

namespace normprod {
namespace stereo {
namespace {

static_assert(StereoOptions::max_median_radius == MedianWindow::max_radius);

void check_views(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options) {
  require(!left.empty() && left.dims == 2 && std::max(left.channels(), right.channels()) <= 4,
          "each view must be a grey or colour image");
  require(left.size() == right.size(), "the views differ in size: {} × {} and {} × {}", left.cols,
          left.rows, right.cols, right.rows);
  require(std::max(left.cols, left.rows) <= StereoOptions::max_side,
          "the views may have {} pixels on a side at most", StereoOptions::max_side);
  validate(options);
}

/// All but the model being solved: the program, the images, their pyramids, and the maps. It is the
/// same whatever is asked for, so that a further output cannot move the bands.
std::size_t held_bytes(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options) {
  const std::size_t program = 25'000'000;
  const std::size_t for_each_pixel = left.elemSize() + right.elemSize() + 32;
  const std::size_t for_each_node = 110;
  const std::vector<int> strides = pass_strides(left.size(), options);
  const int nodes = strides.empty() ? 0 : strided(left.size(), strides.back()).area();
  return program + for_each_pixel * left.total() + for_each_node * nodes + options.other_memory;
}

MemoryBudget budget_for(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options) {
  check_views(left, right, options);
  MemoryBudget budget{options.max_memory, held_bytes(left, right, options)};
  // Refuses at once what cannot fit, whatever range is found.
  plan_bands(strided(left.size(), options.stride), {.labels = std::min(options.window, 16)},
             StereoMatcher::default_solve_options(), budget);
  const std::size_t to_finish =
      budget.fixed_bytes + options.memory_afterwards + (options.confidence ? 12 * left.total() : 0);
  if (to_finish > options.max_memory) throw NotEnoughMemory(to_finish, options.max_memory);
  // Nothing interrupts the setting up of a band, so they grow larger only on request.
  constexpr std::size_t prompt_band_bytes = 700'000'000;
  if (options.max_memory <= default_max_memory) {
    budget.max_memory = std::min(budget.max_memory, budget.fixed_bytes + prompt_band_bytes);
  }
  return budget;
}

}  // namespace
}  // namespace stereo

void validate(const StereoOptions& options) {
  const auto is_stride = [](int stride) {
    return std::has_single_bit(unsigned(stride)) && unsigned(stride) <= StereoOptions::max_stride;
  };
  std::vector<int> strides = options.passes;
  strides.push_back(options.stride);
  require(
      std::ranges::all_of(strides, is_stride) && std::ranges::is_sorted(strides, std::greater()),
      "the passes and then the stride must be powers of two up to {} that never rise",
      StereoOptions::max_stride);
  if (options.max_disparity) {
    require(options.min_disparity.value_or(0) <= *options.max_disparity,
            "the range of disparities is empty: from {} to {}", options.min_disparity.value_or(0),
            *options.max_disparity);
  }
  require(options.window >= 3 && options.window <= GridMrf::max_labels,
          "the window must have 3 to {} labels", GridMrf::max_labels);
  require(options.median_radius >= 0 && options.median_radius <= StereoOptions::max_median_radius,
          "the median's radius must be 0 to {}", StereoOptions::max_median_radius);
}

void validate(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options) {
  stereo::budget_for(left, right, options);
}

struct StereoMatcher::Prepared {
  Prepared(const cv::Mat& left, const cv::Mat& right, StereoOptions given, const Progress& progress)
      : options(std::move(given)),
        budget(stereo::budget_for(left, right, options)),
        blank(stereo::blank_pixels(left)),
        pair(stereo::inspect_pair(left, right, options, budget)),
        guides(pair, options, budget, progress.part(0.2, 1)) {}

  stereo::Matching final_matching() const {
    stereo::Matching matching = guides.matching(stereo::left_side, options.stride);
    matching.zero_least_cost = true;
    return matching;
  }

  StereoOptions options;
  stereo::MemoryBudget budget;
  cv::Mat1b blank;
  stereo::Pair pair;
  stereo::Guides guides;
};

StereoMatcher::StereoMatcher(const cv::Mat& left, const cv::Mat& right,
                             const StereoOptions& options, const Progress& progress)
    : prepared_(std::make_unique<Prepared>(left, right, options, progress)) {}

StereoMatcher::~StereoMatcher() = default;

const StereoFindings& StereoMatcher::findings() const { return prepared_->pair.findings; }

GridMrf StereoMatcher::model() const {
  const int stride = prepared_->options.stride;
  return matching_model(prepared_->final_matching(), prepared_->guides.shape(stride),
                        {0, prepared_->pair.left.at(stride).size().height});
}

StereoSolution StereoMatcher::solve(const SolveOptions& options, const Progress& progress) const {
  const int stride = prepared_->options.stride;
  const stereo::ModelShape shape = prepared_->guides.shape(stride);
  const GridOptions grid_options{.moments = options.epsilon > 0,
                                 .margin = prepared_->options.confidence,
                                 .polish = prepared_->options.polish,
                                 .update = prepared_->options.update};
  StereoSolution solution = solve_in_bands(prepared_->final_matching(), shape, options,
                                           grid_options, prepared_->budget, progress);
  solution.whole &= prepared_->guides.whole();
  solution.description = fmt::format(
      "The final model of the left view: {} × {} nodes, with {} labels{}. {}",
      solution.disparity.cols, solution.disparity.rows, shape.labels,
      shape.labels < findings().range.count() ? " in a window around each node's guide" : "",
      describe_scope(solution.joint, "overlapping band of rows"));
  return solution;
}

DisparityMap StereoMatcher::finish(const StereoSolution& solution) const {
  DisparityMap map = finish_map(prepared_->pair, prepared_->guides, prepared_->options, solution);
  if (!prepared_->blank.empty()) map.blank_out(prepared_->blank);
  return map;
}

void DisparityMap::blank_out(const cv::Mat1b& pixels) {
  disparity.setTo(cv::Scalar(std::numeric_limits<double>::infinity()), pixels);
  if (!confidence.empty()) confidence.setTo(0, pixels);
}

cv::Mat1b seen_from_right(const cv::Mat1b& left_pixels, DisparityRange range) {
  range = {std::min(range.min, 0), std::max(range.max, 0)};  // A kernel holds its anchor.
  cv::Mat1b swept;
  cv::dilate(left_pixels, swept, cv::Mat1b::ones(1, range.count()), {-range.min, 0});
  return swept;
}

DisparityMap match_stereo(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options) {
  const StereoMatcher matcher(left, right, options);
  return matcher.finish(matcher.solve());
}

}  // namespace normprod
