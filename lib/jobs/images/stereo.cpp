#include <normprod/jobs/stereo.h>

#include "images/stereo_options.h"
#include "images/stereo_rig.h"
#include "run/interrupted.h"
#include "run/on_grid.h"

#include <normprod/io/disparity_file.h>
#include <normprod/vision/disparity_errors.h>
#include <normprod/vision/pixels.h>

#include <cmath>
#include <opencv2/core.hpp>
#include <utility>

namespace normprod::jobs {
namespace {

/// Beliefs need longer to settle than a labeling does.
constexpr int belief_iterations = 10;
/// A map has all but settled by then, at any ε.
constexpr int ladder_iterations = 6;
/// In pixels: the distance past which bad-2 counts.
constexpr double tolerance = 2;
/// By default, depth needs this confidence, and a shift of so many pixels from infinity's.
constexpr double least_confidence = 0.9;
constexpr double least_parallax = 1;
/// A point, its colour, and its bytes in a file.
constexpr std::size_t cloud_bytes_per_pixel = 30;
constexpr double most_depth_steps = 65535;

cv::Mat1f true_disparity(const cv::Mat& truth, const Settings& settings) {
  const std::optional<double> scale = settings.number("truth-scale");
  if (truth.depth() == CV_8U && !scale) {
    throw InvalidInput("truth",
                       "an 8-bit map does not say how many of its steps make a pixel of "
                       "disparity; give that as " +
                           settings.spell("truth-scale"));
  }
  return decode_disparity(truth, scale.value_or(truth.depth() == CV_16U ? kitti_scale : 1));
}

/// Beliefs take more memory than labels, so runs that are split into bands are not of one model.
/// Any more than the default memory lets a band fill it, so that they are split far less often.
Settings with_room_to_compare(Settings settings) {
  if (settings.for_comparison() && !settings.has("max-memory")) settings.give("max-memory", "2.1G");
  return settings;
}

cv::Size view_size(const cv::Mat& left, const Settings& settings) {
  cv::Size size = left.size();
  if (!settings.has("layout")) return size;
  int& shared = settings.text("layout") == "side-by-side" ? size.width : size.height;
  if (shared % 2 != 0) {
    throw InvalidInput("left", fmt::format("its size is {} × {}, which has no two equal halves",
                                           size.width, size.height));
  }
  shared /= 2;
  return size;
}

/// A mask may cover the frame or the left view.
void split_frame(StereoInputs& inputs, const Settings& settings) {
  require<UsageError>(inputs.right.empty(), "{} is for one image that holds both views",
                      settings.spell("layout"));
  const cv::Mat frame = inputs.left;
  const cv::Rect first({}, view_size(frame, settings));
  inputs.left = frame(first).clone();
  inputs.right = frame(first + cv::Point(frame.size() - first.size())).clone();
  if (inputs.mask.size() == frame.size()) inputs.mask = inputs.mask(first);
}

/// Black where it is transparent or `hidden`, which may be empty.
cv::Mat fit_to_show(const cv::Mat& image, const cv::Mat& hidden) {
  cv::Mat shown = cv::Mat::zeros(image.size(), image.type());
  image.copyTo(shown, mask_of(image));
  if (!hidden.empty()) shown.setTo(0, hidden);
  return shown;
}

}  // namespace

std::optional<Calibration> calibration_named(const Settings& settings, const cv::Mat& left) {
  const std::vector<std::string> paths = settings.all("calibration");
  require<UsageError>(paths.size() <= 2, "{} takes one file or two", settings.spell("calibration"));
  if (paths.empty()) return std::nullopt;
  std::vector<CalibrationFile> files(paths.size());
  std::ranges::transform(paths, files.begin(), CalibrationFile::read);
  const cv::Size size = view_size(left, settings);
  return read_calibration(files, {size.width, size.height, colour_count(left) == 3});
}

StereoJob::StereoJob(StereoInputs inputs, Settings given)
    : Job(with_room_to_compare(std::move(given))),
      inputs_(std::move(inputs)),
      options_(stereo_options_of(settings())) {
  check_grid_entropy(settings());
  check_rig_settings(settings(), inputs_.calibration.has_value());
  if (settings().has("layout")) split_frame(inputs_, settings());
  const cv::Size size = inputs_.left.size();
  check_size("right", inputs_.right, size, "the left view's");
  check_size("mask", inputs_.mask, size, "the left view's");
  options_.other_memory = inputs_.mask.total() + inputs_.truth.total() * sizeof(float);
  if (settings().has("cloud"))
    options_.memory_afterwards = inputs_.left.total() * cloud_bytes_per_pixel;
  validate(inputs_.left, inputs_.right, options_);
  rig_ = rig_of(inputs_, settings());
  check_size("truth", inputs_.truth, rig_ ? rig_->geometry.size() : size, "the left view's");
  if (!inputs_.mask.empty()) inputs_.mask = mask_of(inputs_.mask);
  if (!inputs_.truth.empty()) inputs_.truth = true_disparity(inputs_.truth, settings());
}

void StereoJob::rectify() {
  if (settings().wants_pictures && !inputs_.mask.empty()) hidden_ = inputs_.mask == 0;
  if (rig_ && rig_->geometry.rectifies()) {
    const StereoGeometry& geometry = rig_->geometry;
    if (!hidden_.empty()) hidden_ = geometry.rectified(0, hidden_);
    if (inputs_.mask.empty()) inputs_.mask = cv::Mat1b(inputs_.left.size(), 255);
    inputs_.mask = geometry.rectified_mask(inputs_.mask);
    inputs_.left = geometry.rectified(0, inputs_.left);
    inputs_.right = geometry.rectified(1, inputs_.right);
  }
}

void StereoJob::prepare(const Progress& progress) {
  if (matcher_) {
    matcher_.reset();
    const StereoOptions before = std::exchange(options_, stereo_options_of(settings()));
    options_.other_memory = before.other_memory;
  } else {
    rectify();
  }
  options_.sequence = inputs_.sequence;
  matcher_ = std::make_unique<StereoMatcher>(turned_for_matching(inputs_.left, direction()),
                                             turned_for_matching(inputs_.right, direction()),
                                             options_, progress);
}

double StereoJob::preparation_share() const { return options_.sizes > 0 ? 0.8 : 0.2; }

SolveOptions StereoJob::defaults(std::optional<double> epsilon) const {
  SolveOptions options = StereoMatcher::default_solve_options();
  options.residual = grid_residual;
  if (epsilon > 0) options.max_iterations = belief_iterations;
  return options;
}

Job::Temperatures StereoJob::temperatures() const {
  return {.typical = step_price(options_.smoothness), .iterations = ladder_iterations};
}

Job::Outcome StereoJob::outcome() const { return {disparity(), tolerance}; }

Report StereoJob::solve(const SolveOptions& options, const Progress& progress) {
  map_ = {};
  const StereoSolution solution = matcher_->solve(options, progress);
  require<Interrupted>(solution.whole,
                       "interrupted before every part of the pair was matched, so there is "
                       "no result");
  if (settings().for_comparison() && settings().wants_pictures) {
    const cv::Mat no_margin(solution.disparity.size(), CV_32F);
    odds_ = rival_odds(options.epsilon > 0 ? solution.margin : no_margin, options.epsilon);
  }
  map_ = matcher_->finish(solution);
  map_ = {turned_back(map_.disparity, direction()), turned_back(map_.confidence, direction())};
  if (!inputs_.mask.empty()) map_.blank_out(inputs_.mask == 0);
  if (const auto least = settings().number("min-confidence")) {
    map_.disparity.setTo(INFINITY, map_.confidence < *least);
  }
  return report_of(solution);
}

Report StereoJob::report_of(const StereoSolution& solution) const {
  const StereoFindings& found = findings();
  Report report{.summary = solution.joint.summary,
                .model = solution.description,
                .settings = {{"min_disparity", std::int64_t{found.range.min}},
                             {"max_disparity", std::int64_t{found.range.max}}},
                .figures = {{"vertical_offset", found.vertical_offset}},
                .warnings = found.warnings};
  record_options(report, options_);
  report.findings = {fmt::format("Range: {} to {} px{}", found.range.min, found.range.max,
                                 options_.max_disparity ? "" : ", found from the pair")};
  if (std::abs(found.vertical_offset) >= 0.5) {
    report.findings.push_back(
        fmt::format("Vertical offset: up to {:.1f} px, corrected", found.vertical_offset));
  }
  if (rig_) report_rig(report);
  if (!inputs_.truth.empty()) {
    const DisparityErrors errors = disparity_errors(map_.disparity, inputs_.truth);
    const auto bad = [](int pixels, double percent) {
      return ErrorFigure{
          .key = fmt::format("bad_{}", pixels),
          .label = fmt::format("bad-{}", pixels),
          .value = percent,
          .unit = "%",
          .meaning = fmt::format("The share of pixels that miss the truth by over {} px, or have "
                                 "no value. Pixels with no truth do not count.",
                                 pixels)};
    };
    report.errors = {bad(2, errors.bad_2),
                     bad(1, errors.bad_1),
                     {"mean_error", "mean error", errors.mean, "px", false,
                      "The mean distance from the truth, of the pixels that have a value."}};
  }
  return report;
}

void StereoJob::report_rig(Report& report) const {
  const Pinhole camera = rig_->geometry.cameras()[0].pinhole();
  report.camera = {{"fx", camera.fx},
                   {"fy", camera.fy},
                   {"cx", camera.cx},
                   {"cy", camera.cy},
                   {"baseline", rig_->in_metres ? rig_->geometry.baseline() : NAN}};
  report.findings.push_back(rig_->finding);
  report.warnings.insert(report.warnings.begin(), rig_->warnings.begin(), rig_->warnings.end());
  const std::optional<double> scale = settings().number("depth-scale");
  if (!scale || !settings().has("depth")) return;
  const cv::Mat1f all = metres();
  const double furthest = most_depth_steps / *scale;
  if (const int lost = cv::countNonZero((all > furthest) & (all < INFINITY)); lost > 0) {
    report.warnings.push_back(
        fmt::format("At this {}, 16 bits reach {:.4g} m. The {} pixels beyond are 0, for unknown.",
                    settings().spell("depth-scale"), furthest, lost));
  }
}

Picture StereoJob::disparity() const {
  return {"Disparity", map_.disparity, Look::quantity, "px",
          "How far a point shifts between the two views. Near things shift most, and are yellow."};
}

/// A comparison shows what ε does to the beliefs, and a single run how far to trust its map.
Picture StereoJob::uncertainty() const {
  if (odds_.values.empty()) {
    return {"Uncertainty", 1 - map_.confidence, Look::quantity, "",
            "1 less the confidence: 0 is sure, and 1 is not to be trusted."};
  }
  cv::Mat1f odds(turned_for_matching(map_.disparity, direction()).size());
  odds.forEach([&](float& value, const int* at) {
    value = odds_.values.at<float>(std::min(at[0] / matcher_->stride(), odds_.values.rows - 1),
                                   std::min(at[1] / matcher_->stride(), odds_.values.cols - 1));
  });
  Picture picture = odds_;
  picture.values = turned_back(odds, direction());
  picture.values.setTo(NAN, map_.disparity == INFINITY);
  return picture;
}

Picture StereoJob::confidence() const { return {"Confidence", map_.confidence, Look::quantity}; }

cv::Mat1f StereoJob::metres() const {
  cv::Mat1f depth = rig_->geometry.depth(map_.disparity);
  const double least = settings().number("min-confidence").value_or(least_confidence);
  if (least > 0) {
    depth.setTo(INFINITY, (map_.confidence < least) |
                              (map_.disparity < least_parallax - rig_->geometry.offset()));
  }
  if (const auto most = settings().number("max-depth")) depth.setTo(INFINITY, depth > *most);
  return depth;
}

Picture StereoJob::depth() const {
  if (!rig_) return {};
  cv::Mat1f depth = metres();
  const std::optional<double> scale = settings().number("depth-scale");
  if (!scale) return {"Depth", depth, Look::quantity, "m"};
  cv::Mat steps;
  depth.setTo(0, depth > most_depth_steps / *scale).convertTo(steps, CV_16U, *scale);
  return {"Depth", steps, Look::quantity};
}

cv::Mat3f StereoJob::points() const { return rig_ ? rig_->geometry.points(metres()) : cv::Mat3f(); }

std::optional<Pictures> StereoJob::pictures() const {
  if (!settings().wants_pictures) return std::nullopt;
  // What is masked in the left view must not be legible in the right one either.
  cv::Mat hidden_right = turned_for_matching(hidden_, direction());
  if (!hidden_.empty()) hidden_right = seen_from_right(hidden_right, findings().range);
  return Pictures{
      .inputs = {{"Left", fit_to_show(inputs_.left, hidden_)},
                 {"Right", fit_to_show(inputs_.right, turned_back(hidden_right, direction()))}},
      .result = disparity(),
      .uncertainty = uncertainty(),
      .truth = inputs_.truth,
      .tolerance = tolerance};
}

}  // namespace normprod::jobs
