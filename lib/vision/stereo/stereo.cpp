#include <normprod/vision/stereo.h>

#include "stereo/cost/textbook_model.h"
#include "stereo/learned/frames.h"
#include "stereo/learned/learned_model.h"
#include "stereo/learned/networks.h"
#include "stereo/prepare/pair.h"
#include "stereo/solve/enlarge.h"

#include <fmt/core.h>
#include <normprod/core/errors.h>
#include <normprod/core/require.h>

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <limits>

namespace normprod {
namespace stereo {
namespace {

/// In a node's pixels: neighbours that differ by more lie on different surfaces.
constexpr float jump = 1.5;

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
  const std::size_t for_each_node =
      options.sizes > 0 ? Forecast::bytes_per_pixel + 60 * (options.sizes - 1) : 0;
  return program + for_each_pixel * left.total() +
         for_each_node * strided(left.size(), options.stride).area() + options.other_memory;
}

MemoryBudget budget_for(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options) {
  check_views(left, right, options);
  MemoryBudget budget{options.max_memory, held_bytes(left, right, options)};
  // Refuses at once what cannot fit, whatever range is found.
  const cv::Size nodes = strided(left.size(), options.stride);
  plan_bands({nodes.width, nodes.height, std::min(options.window, 16)},
             StereoMatcher::default_solve_options(), budget);
  if (options.sizes > 0) check_room_for_networks(nodes, budget);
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

/// The final model, and the side of the square of pixels that share one of its nodes.
struct FinalModel {
  std::unique_ptr<const ViewModel> view;
  int stride;
};

/// The pair as a model with this stride sees it.
struct Shrunk {
  Shrunk(const Pair& pair, int by)
      : left(pair.left.from(by)),
        right(pair.right.from(by)),
        range(strided(pair.findings.range, by)),
        stride(by) {}

  Pyramid left;
  Pyramid right;
  DisparityRange range;
  int stride;
};

FinalModel textbook_model(const Pair& pair, const StereoOptions& options) {
  const Shrunk views(pair, options.stride);
  Matching matching{
      .own = views.left, .other = views.right, .range = views.range, .zero_least_cost = true};
  return {std::make_unique<TextbookModel>(std::move(matching), options.smoothness,
                                          options.follow_contrast),
          views.stride};
}

/// After an interruption, the networks start again at a size that takes next to no time.
FinalModel learned_model(const Pair& pair, const StereoOptions& options, MemoryBudget budget,
                         const Progress& progress) {
  // Nodes that are stiffer than in training grow sure of wrong disparities on blank parts.
  const double weight = std::min(options.smoothness.weight, 1.0);
  Shrunk views(pair, options.stride);
  std::optional<Forecast> forecast;
  if (!progress.stopped()) {
    const Plan plan{views.range, options.sizes, weight, budget};
    forecast = options.sequence != nullptr
                   ? forecast_frame(views.left, views.right, plan, *options.sequence, progress)
                   : run_networks(views.left, views.right, plan, progress);
  }
  if (!forecast) {
    views = Shrunk(pair, hasty_stride(pair.left.at(1).size(), pair.findings.range, options.stride));
    forecast = run_networks(views.left, views.right, {views.range, 1, weight, budget}, {});
  }
  return {std::make_unique<LearnedModel>(std::move(forecast).value(), views.range, options.window,
                                         options.smoothness, options.follow_contrast),
          views.stride};
}

}  // namespace
}  // namespace stereo

void validate(const StereoOptions& options) {
  require(options.stride >= 1 && options.stride <= StereoOptions::max_stride,
          "the stride must be 1 to {}", StereoOptions::max_stride);
  require(options.sizes >= 0 && options.sizes <= StereoOptions::max_sizes,
          "the sizes must be 0 to {}", StereoOptions::max_sizes);
  if (options.max_disparity) {
    require(options.min_disparity.value_or(0) <= *options.max_disparity,
            "the range of disparities is empty: from {} to {}", options.min_disparity.value_or(0),
            *options.max_disparity);
  }
  require(options.window >= 3 && options.window <= GridMrf::max_labels,
          "the window must have 3 to {} labels", GridMrf::max_labels);
}

void validate(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options) {
  stereo::budget_for(left, right, options);
}

struct StereoMatcher::Prepared {
  Prepared(const cv::Mat& left, const cv::Mat& right, const StereoOptions& given,
           const Progress& progress)
      : options(given),
        budget(stereo::budget_for(left, right, options)),
        size(left.size()),
        blank(stereo::blank_pixels(left)) {
    stereo::Pair pair = stereo::inspect_pair(left, right, options, budget);
    model = options.sizes == 0
                ? stereo::textbook_model(pair, options)
                : stereo::learned_model(pair, options, budget, progress.part(0.1, 1));
    findings = std::move(pair.findings);
  }

  StereoOptions options;
  stereo::MemoryBudget budget;
  cv::Size size;
  cv::Mat1b blank;
  StereoFindings findings;
  stereo::FinalModel model;
};

StereoMatcher::StereoMatcher(const cv::Mat& left, const cv::Mat& right,
                             const StereoOptions& options, const Progress& progress)
    : prepared_(std::make_unique<Prepared>(left, right, options, progress)) {}

StereoMatcher::~StereoMatcher() = default;

const StereoFindings& StereoMatcher::findings() const { return prepared_->findings; }

int StereoMatcher::stride() const { return prepared_->model.stride; }

GridMrf StereoMatcher::model() const {
  const stereo::ViewModel& view = *prepared_->model.view;
  return view.of_rows({0, view.shape().height});
}

StereoSolution StereoMatcher::solve(const SolveOptions& options, const Progress& progress) const {
  const StereoOptions& own = prepared_->options;
  const stereo::ViewModel& view = *prepared_->model.view;
  const bool learned = own.sizes > 0;
  const GridOptions grid_options{.moments = options.epsilon > 0 && !learned,
                                 .margin = own.confidence && (!learned || options.epsilon > 0),
                                 .polish = own.polish,
                                 .first_decoding = learned ? std::optional(2) : std::nullopt,
                                 .update = own.update};
  StereoSolution solution = solve_in_bands(view, options, grid_options, prepared_->budget, progress,
                                           own.sequence != nullptr ? &own.sequence->dual : nullptr);
  if (stride() > 1) solution.disparity *= stride();
  solution.description =
      fmt::format("The final model of the left view: {} × {} nodes, with {} labels{}. {}",
                  solution.disparity.cols, solution.disparity.rows, view.shape().labels,
                  learned ? " in a window around each node's learned disparity" : "",
                  describe_scope(solution.joint, "overlapping band of rows"));
  return solution;
}

DisparityMap StereoMatcher::finish(const StereoSolution& solution) const {
  const auto scale = static_cast<float>(stride());
  const DisparityRange range = findings().range;
  const cv::Mat1f nodes = cv::min(cv::max(solution.disparity, range.min), range.max);
  DisparityMap map{stereo::enlarged(nodes, stride(), prepared_->size, stereo::jump * scale)};
  if (prepared_->options.confidence) {
    const cv::Mat1f sure = prepared_->model.view->confidence(nodes / scale, solution.margin,
                                                             stereo::Forecast::tolerance / scale);
    map.confidence = stereo::enlarged(sure, stride(), prepared_->size, 0);
  }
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
