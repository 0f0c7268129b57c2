#include <normprod/jobs/stereo.h>

#include "images/stereo_options.h"
#include "run/on_grid.h"

#include <normprod/io/disparity_file.h>
#include <normprod/vision/disparity_errors.h>
#include <normprod/vision/pixels.h>

#include <cmath>
#include <opencv2/core.hpp>

namespace normprod::jobs {
namespace {

/// Beliefs need longer to settle than a labeling does.
constexpr int belief_iterations = 10;
/// A point, its colour, and its bytes in a file.
constexpr std::size_t cloud_bytes_per_pixel = 30;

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

bool wants_metres(const Settings& settings) {
  return settings.has("depth") || settings.has("cloud");
}

}  // namespace

StereoJob::StereoJob(StereoInputs inputs, Settings given)
    : Job(std::move(given)), inputs_(std::move(inputs)), options_(stereo_options_of(settings())) {
  check_grid_entropy(settings());
  require<UsageError>(inputs_.calibration || !wants_metres(settings()),
                      "{} and {} need the cameras' {}", settings().spell("depth"),
                      settings().spell("cloud"), settings().spell("calibration"));
  const cv::Size size = inputs_.left.size();
  check_size("right", inputs_.right, size, "the left view's");
  check_size("mask", inputs_.mask, size, "the left view's");
  if (inputs_.calibration) set_up_geometry(*inputs_.calibration);
  check_size("truth", inputs_.truth, geometry_ ? geometry_->size() : size, "the left view's");
  if (!inputs_.mask.empty()) inputs_.mask = mask_of(inputs_.mask);
  if (!inputs_.truth.empty()) inputs_.truth = true_disparity(inputs_.truth, settings());
  options_.other_memory = inputs_.mask.total() + inputs_.truth.total() * sizeof(float);
  if (settings().has("cloud"))
    options_.memory_afterwards = inputs_.left.total() * cloud_bytes_per_pixel;
}

void StereoJob::set_up_geometry(const Calibration& calibration) {
  StereoRig rig = calibration.rig;
  if (const auto metres = metres_per_unit(settings())) rig.metres_per_unit = metres;
  require<UsageError>(rig.metres_per_unit || !wants_metres(settings()),
                      "the calibration does not say what unit its lengths are in; give {}",
                      settings().spell("baseline-unit"));
  StereoGeometry& geometry = geometry_.emplace(rig, inputs_.left.size());
  if (settings().flag("rectified")) geometry.take_images_as_rectified();
  calibration_finding_ =
      fmt::format("Calibration: {}; focal length {:.1f} px, baseline {:.4g}{}{}", calibration.kind,
                  geometry.focal_length(), geometry.baseline(), rig.metres_per_unit ? " m" : "",
                  geometry.rectifies() ? "; raw images, rectified" : "");
}

void StereoJob::prepare(const Progress& progress) {
  if (geometry_ && geometry_->rectifies()) {
    if (inputs_.mask.empty()) inputs_.mask = cv::Mat1b(inputs_.left.size(), 255);
    inputs_.mask = geometry_->rectified_mask(inputs_.mask);
    inputs_.left = geometry_->rectified(0, inputs_.left);
    inputs_.right = geometry_->rectified(1, inputs_.right);
  }
  matcher_ = std::make_unique<StereoMatcher>(inputs_.left, inputs_.right, options_, progress);
}

double StereoJob::preparation_share() const { return 0.5; }

SolveOptions StereoJob::defaults(std::optional<double> epsilon) const {
  SolveOptions options = StereoMatcher::default_solve_options();
  options.residual = grid_residual;
  if (epsilon > 0) options.max_iterations = belief_iterations;
  return options;
}

std::vector<double> StereoJob::epsilon_ladder() const { return {0, 1, 10, 30, 100}; }

Report StereoJob::solve(const SolveOptions& options, const Progress& progress) {
  map_ = {};
  const StereoSolution solution = matcher_->solve(options, progress);
  map_ = matcher_->finish(solution);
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
  if (geometry_) report.findings.push_back(calibration_finding_);
  if (!inputs_.truth.empty()) {
    const DisparityErrors errors = disparity_errors(map_.disparity, inputs_.truth);
    report.errors = {{"bad_2", "bad-2", errors.bad_2, "%"},
                     {"bad_1", "bad-1", errors.bad_1, "%"},
                     {"mean_error", "mean error", errors.mean, "px"}};
  }
  return report;
}

Picture StereoJob::disparity() const { return {"Disparity", map_.disparity, Look::quantity, "px"}; }

Picture StereoJob::confidence() const { return {"Confidence", map_.confidence, Look::quantity}; }

Picture StereoJob::depth() const {
  if (!geometry_) return {};
  return {"Depth", geometry_->depth(map_.disparity), Look::quantity, "m"};
}

cv::Mat3f StereoJob::points() const {
  return geometry_ ? geometry_->points(depth().values) : cv::Mat3f();
}

std::optional<Pictures> StereoJob::pictures() const {
  if (!settings().wants_pictures) return std::nullopt;
  return Pictures{.inputs = {{"Left", inputs_.left}, {"Right", inputs_.right}},
                  .result = disparity(),
                  .uncertainty = {"Uncertainty", 1 - map_.confidence, Look::quantity},
                  .truth = inputs_.truth,
                  .tolerance = 2};
}

}  // namespace normprod::jobs
