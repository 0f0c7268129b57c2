#include "batch.h"
#include "command.h"
#include "machine_memory.h"
#include "stereo_inputs.h"

#include <fmt/format.h>
#include <normprod/io/disparity_file.h>
#include <normprod/io/image.h>
#include <normprod/io/ply.h>
#include <normprod/vision/disparity_errors.h>
#include <normprod/vision/stereo.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

namespace normprod::app {
namespace {

std::vector<int> parse_passes(const std::string& text) {
  std::vector<int> strides;
  if (text == "none") return strides;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const auto stride = parse_integer(trimmed(std::string_view(text).substr(start, end - start)));
    if (!stride || *stride < 1 || *stride > StereoOptions::max_stride) {
      throw UsageError("--passes takes strides such as 4,2, or none, not " + in_quotes(text));
    }
    strides.push_back(static_cast<int>(*stride));
    start = end + 1;
  }
  return strides;
}

StereoOptions stereo_options(const Settings& settings) {
  StereoOptions options{.min_disparity = settings.integer("min-disparity"),
                        .max_disparity = settings.integer("max-disparity")};
  if (settings.flag("kitti")) options.min_disparity = options.min_disparity.value_or(0);
  options.smoothness = settings.smoothness(options.smoothness);
  options.follow_contrast = settings.text("contrast") != "off";
  if (const auto passes = settings.text("passes")) options.passes = parse_passes(*passes);
  options.stride = settings.integer("stride").value_or(options.stride);
  options.window = settings.integer("window").value_or(options.window);
  options.planes = settings.text("planes") != "off";
  options.median_radius = settings.integer("median").value_or(options.median_radius);
  options.finish = settings.text("finish") != "off";
  options.align = settings.text("align") != "off";
  options.confidence =
      settings.has("confidence") || settings.has("min-confidence") || settings.wants_pictures;
  options.max_memory =
      std::min(settings.bytes("max-memory").value_or(default_max_memory), memory_allowed(settings));
  try {
    validate(options);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  return options;
}

bool is_png(const Path& path) { return extension_of(path) == ".png"; }

void check_outputs(const Settings& settings) {
  for (const char* name : {"output", "depth", "confidence"}) {
    const auto path = settings.path(name);
    if (path && !is_png(*path)) check_image_format(*path, CV_32F);
  }
  if (const auto cloud = settings.path("cloud"); cloud && extension_of(*cloud) != ".ply") {
    throw UsageError("--cloud must end in .ply");
  }
  if (!settings.flag("kitti")) return;
  if (!is_png(settings.path("output").value_or(""))) {
    throw UsageError("--kitti needs an --output that ends in .png");
  }
  if (settings.integer("min-disparity").value_or(0) < 0 ||
      settings.integer("max-disparity").value_or(0) > max_kitti_disparity) {
    throw UsageError(fmt::format(
        "--kitti holds disparities from 0 to {}; narrow the range, or write a .pfm instead",
        max_kitti_disparity));
  }
}

/// Floats, or for .png a coloured picture.
void write_map(OutputFiles& files, const Path& path, const Picture& map) {
  write_image(files, path, is_png(path) ? with_legend(map) : map.values);
}

Picture disparity_picture(const DisparityMap& map) {
  return {"Disparity", map.disparity, Look::quantity, "px"};
}

class StereoJob : public Job {
 public:
  explicit StereoJob(const Settings& settings)
      : settings_(settings), options_(stereo_options(settings)) {
    check_outputs(settings);
    inputs_ = read_stereo_inputs(settings);
    // A point, its colour and its bytes in the file; or a copy of a map.
    const std::size_t for_writing = settings.has("cloud") ? 30 : 0;
    options_.other_memory = inputs_.left.total() * for_writing + inputs_.mask.total() +
                            inputs_.truth.total() * sizeof(float);
  }

  void prepare(const Progress& progress) override {
    inputs_.rectify();
    matcher_.emplace(inputs_.left, inputs_.right, options_, progress);
    const bool range_given = settings_.has("min-disparity") || settings_.has("max-disparity");
    if (settings_.flag("kitti") && !range_given && matcher_->findings().range_too_small) {
      throw FileError(settings_.path("output").value_or(""),
                      "KITTI's format cannot hold this pair's negative disparities; swap the "
                      "images if they are in the wrong order, or write a .pfm instead");
    }
  }

  SolveOptions defaults() const override {
    SolveOptions options = StereoMatcher::default_solve_options();
    options.residual = grid_residual;
    return options;
  }

  std::vector<double> epsilon_ladder() const override { return {0, 1, 10, 30, 100}; }

  Result solve(const SolveOptions& given, const Progress& progress) override {
    SolveOptions options = given;
    // Beliefs need longer to settle than a labeling does.
    if (options.epsilon > 0 && options.max_iterations && !settings_.has("max-iterations")) {
      options.max_iterations = std::max(*options.max_iterations, 10);
    }
    const StereoSolution solution = matcher_->solve(options, progress);
    DisparityMap map = matcher_->finish(solution);
    if (!inputs_.mask.empty()) map.blank_out(inputs_.mask == 0);
    if (const auto least = settings_.number("min-confidence")) {
      map.disparity.setTo(INFINITY, map.confidence < *least);
    }
    Report report = report_of(solution, map);
    if (options.max_iterations)
      report.settings["max_iterations"] = std::int64_t{*options.max_iterations};
    return {std::move(report), [=, this](OutputFiles& files) { write(map, files); },
            [=, this] { return pictures(map); }};
  }

 private:
  Report report_of(const StereoSolution& solution, const DisparityMap& map) const {
    const StereoFindings& found = matcher_->findings();
    const auto on_or_off = [](bool on) { return std::string(on ? "on" : "off"); };
    Report report{.summary = solution.joint.summary, .model = solution.description};
    report.warnings = found.warnings;
    report.settings = {
        {"min_disparity", std::int64_t{found.range.min}},
        {"max_disparity", std::int64_t{found.range.max}},
        {"smoothness", name(options_.smoothness.penalty)},
        {"weight", options_.smoothness.weight},
        {"truncation", options_.smoothness.truncation},
        {"contrast", on_or_off(options_.follow_contrast)},
        {"passes",
         options_.passes.empty() ? "none" : fmt::to_string(fmt::join(options_.passes, ","))},
        {"stride", std::int64_t{options_.stride}},
        {"window", std::int64_t{options_.window}},
        {"planes", on_or_off(options_.planes)},
        {"median", std::int64_t{options_.median_radius}},
        {"finish", on_or_off(options_.finish)},
        {"align", on_or_off(options_.align)}};
    report.figures = {{"vertical_offset", found.vertical_offset}};
    report.findings = {fmt::format("Range: {} to {} px{}", found.range.min, found.range.max,
                                   options_.max_disparity ? "" : ", found from the pair")};
    if (std::abs(found.vertical_offset) >= 0.5) {
      report.findings.push_back(
          fmt::format("Vertical offset: up to {:.1f} px, corrected", found.vertical_offset));
    }
    if (inputs_.geometry) report.findings.push_back(inputs_.describe_calibration());
    if (!inputs_.truth.empty()) {
      const DisparityErrors errors = disparity_errors(map.disparity, inputs_.truth);
      report.errors = {{"bad_2", "bad-2", errors.bad_2, "%"},
                       {"bad_1", "bad-1", errors.bad_1, "%"},
                       {"mean_error", "mean error", errors.mean, "px"}};
    }
    return report;
  }

  void write(const DisparityMap& map, OutputFiles& files) const {
    if (const auto path = settings_.path("output"); path && settings_.flag("kitti")) {
      write_kitti_disparity(files, *path, map.disparity);
    } else if (path) {
      write_map(files, *path, disparity_picture(map));
    }
    if (const auto path = settings_.path("confidence")) {
      write_map(files, *path, {"Confidence", map.confidence, Look::quantity});
    }
    if (const auto path = settings_.path("left-view")) write_image(files, *path, inputs_.left);
    if (!inputs_.geometry) return;
    const cv::Mat1f depth = inputs_.geometry->depth(map.disparity);
    if (const auto path = settings_.path("depth")) {
      write_map(files, *path, {"Depth", depth, Look::quantity, "m"});
    }
    if (const auto path = settings_.path("cloud")) {
      write_ply(files, *path, inputs_.geometry->points(depth), point_colours(inputs_.left));
    }
  }

  Pictures pictures(const DisparityMap& map) const {
    return {.inputs = {{"Left", inputs_.left}, {"Right", inputs_.right}},
            .result = disparity_picture(map),
            .uncertainty = {"Uncertainty", 1 - map.confidence, Look::quantity},
            .truth = inputs_.truth,
            .tolerance = 2};
  }

  Settings settings_;
  StereoOptions options_;
  StereoInputs inputs_;
  std::optional<StereoMatcher> matcher_;
};

Options output_options() {
  return {{"confidence", takes::OutputFile{}, "FILE", "How sure each pixel is, from 0 to 1."},
          {"min-confidence", takes::Number{0, 1}, "C", "Make less sure pixels infinite."},
          {"depth", takes::OutputFile{}, "FILE", "Depth in metres. Needs --calibration."},
          {"cloud", takes::OutputFile{}, "FILE",
           "A coloured .ply point cloud in metres. Needs --calibration."},
          {"left-view", takes::OutputFile{}, "FILE",
           "The left image after rectification, which the maps line up with."},
          {"kitti", takes::Nothing{}, "", "Write a .png output in KITTI's 16-bit format."}};
}

Options model_options() {
  const takes::Choice on_or_off{{"on", "off"}};
  return smoothness_options() +
         Options{
             {"contrast", on_or_off, "", "Weaken the smoothness where the colour changes (on)."},
             {"passes", takes::Text{}, "LIST",
              "The strides of the passes that guide the final model, coarse to fine, or none (2)."},
             {"stride", takes::Integer{1, StereoOptions::max_stride}, "N",
              "The final model has a node for each N x N pixels (1)."},
             {"window", takes::Integer{3, GridMrf::max_labels}, "N",
              "The labels that a node keeps around its guide (16)."},
             {"planes", on_or_off, "", "Carry planes across blank and hidden regions (on)."},
             {"median", takes::Integer{0, StereoOptions::max_median_radius}, "R",
              "The radius of the weighted median, or 0 for none (3)."},
             {"finish", on_or_off, "", "Refill and filter the final model's map (on)."},
             {"align", on_or_off, "", "Correct a small vertical offset between the views (on)."}};
}

}  // namespace

Command stereo_command() {
  const Options range_options{
      {"min-disparity", takes::Integer{}, "N",
       "The least disparity: 0 if only the greatest is given, and otherwise found from the pair."},
      {"max-disparity", takes::Integer{}, "N", "The greatest disparity; by default it is found."}};
  return {
      .name = "stereo",
      .operands = {"LEFT", "RIGHT"},
      .summary = "A disparity map, depth or a point cloud from a stereo pair",
      .description =
          "Finds the left view's disparity: its x matches the right view's x - d. The output is "
          "dense and sub-pixel in .pfm, .tif or .npy, or a coloured picture in .png. Costs are "
          "in bits of census distance; the smoothness is by default linear, with weight 1 and "
          "truncation 3.",
      .options = range_options + stereo_input_options() + output_options() + model_options() +
                 batch_options(),
      .examples =
          {{"A disparity map, with no tuning", "stereo left.png right.png -o disparity.pfm"},
           {"The best picture, and its error",
            "stereo left.png right.png --preset accurate --truth truth.pfm -o disparity.png"},
           {"Metres, and a point cloud without the doubtful pixels",
            "stereo left.png right.png --calibration calib.txt --depth depth.pfm "
            "--cloud scene.ply --min-confidence 0.2"}},
      .open = [](const Settings& settings) -> std::unique_ptr<Job> {
        return std::make_unique<StereoJob>(settings);
      },
      .batch_extension = [](const Path& /*input*/) -> std::string { return ".pfm"; }};
}

}  // namespace normprod::app
