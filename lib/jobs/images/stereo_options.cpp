#include "images/stereo_options.h"

#include "run/on_grid.h"

#include <fmt/format.h>
#include <normprod/jobs/memory.h>

namespace normprod::jobs {
namespace {

const std::map<std::string, double>& units() {
  static const std::map<std::string, double> metres{
      {"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"in", 0.0254}};
  return metres;
}

std::vector<int> parse_passes(const std::string& text, const Settings& settings) {
  std::vector<int> strides;
  if (text == "none") return strides;
  for (const std::string& word : comma_separated(text)) {
    const std::int64_t stride = parse_integer(word).value_or(0);
    require<UsageError>(stride >= 1 && stride <= StereoOptions::max_stride,
                        "{} takes strides such as 4,2, or none, not {}", settings.spell("passes"),
                        in_quotes(text));
    strides.push_back(static_cast<int>(stride));
  }
  return strides;
}

}  // namespace

Options stereo_pair_options() {
  const takes::Number positive{1e-6, 1e6};
  takes::Choice unit_names;
  for (const auto& unit : units()) unit_names.words.push_back(unit.first);
  return {
      {"layout", takes::Choice{{"side-by-side", "top-bottom"}}, "LAYOUT",
       "One image holds both views: side-by-side, or top-bottom with the left view on top."},
      {"min-disparity", takes::Integer{}, "N",
       "The least disparity: 0 if only the greatest is given, and otherwise found from the pair."},
      {"max-disparity", takes::Integer{}, "N", "The greatest disparity; by default it is found."},
      {"mask", takes::Input{}, "FILE", "Left pixels that are zero here become infinite."},
      {"calibration", takes::Input{}, "FILE",
       "From OpenCV (YAML, XML or .npz), ROS, Kalibr, EuRoC, ZED, KITTI or Middlebury; twice for "
       "two files. Where it has distortion and pose, the images are rectified.",
       true},
      {"baseline-unit", unit_names, "UNIT",
       "The unit of an OpenCV calibration's lengths: m, cm, mm or in."},
      {"rectified", takes::Nothing{}, "",
       "The images have been rectified with this calibration already."},
      {"lens", takes::Choice{{"pinhole", "fisheye"}}, "MODEL",
       "pinhole or fisheye, for a calibration that has four coefficients and does not say."},
      {"focal", positive, "PIXELS",
       "The focal length of a rectified pair that has no calibration."},
      {"baseline", positive, "METRES", "The distance between its cameras."},
      {"principal-point", takes::Text{}, "X,Y", "Its principal point (the image's centre)."},
      {"truth-scale", positive, "S",
       "The steps of an integer truth in a pixel of disparity (256 for 16 bits)."},
      {"confidence", takes::Output{}, "FILE", "How sure each pixel is, from 0 to 1."},
      {"min-confidence", takes::Number{0, 1}, "C", "Make less sure pixels infinite."},
      {"depth", takes::Output{}, "FILE",
       "Depth in metres. Needs a calibration, or the focal length and baseline."},
      {"depth-scale", positive, "S",
       "Write the depth in 16 bits, with S steps to a metre and 0 for unknown."},
      {"max-depth", positive, "METRES", "Leave anything further out of the depth and the cloud."},
      {"cloud", takes::Output{}, "FILE",
       "A coloured .ply point cloud in metres. Needs the same as the depth."},
      {"left-view", takes::Output{}, "FILE",
       "The left image after rectification, which the maps line up with."}};
}

Options stereo_model_options() {
  const takes::Choice on_or_off{{"on", "off"}};
  return grid_options() +
         Options{
             {"contrast", on_or_off, "on|off",
              "Weaken the smoothness where the colour changes (on)."},
             {"passes", takes::Text{}, "LIST",
              "The strides of the passes that guide the final model, coarse to fine, or none (2)."},
             {"stride", takes::Integer{1, StereoOptions::max_stride}, "N",
              "The final model has a node for each N x N pixels (1)."},
             {"window", takes::Integer{3, GridMrf::max_labels}, "N",
              "The labels that a node keeps around its guide (16)."},
             {"polish", on_or_off, "on|off",
              "Improve the final model's labeling by whole rows and columns (on)."},
             {"planes", on_or_off, "on|off", "Carry planes across blank and hidden regions (on)."},
             {"median", takes::Integer{0, StereoOptions::max_median_radius}, "R",
              "The radius of the weighted median, or 0 for none (3)."},
             {"finish", on_or_off, "on|off", "Refill and filter the final model's map (on)."},
             {"align", on_or_off, "on|off",
              "Correct a small vertical offset between the views (on)."}};
}

const Vocabulary& stereo_vocabulary() {
  static const Vocabulary vocabulary{
      "stereo", stereo_pair_options() + stereo_model_options() + common_options()};
  return vocabulary;
}

StereoOptions stereo_options_of(const Settings& settings) {
  StereoOptions options{.min_disparity = settings.integer("min-disparity"),
                        .max_disparity = settings.integer("max-disparity")};
  options.smoothness = settings.smoothness(options.smoothness);
  options.follow_contrast = settings.text("contrast") != "off";
  if (const auto passes = settings.text("passes")) options.passes = parse_passes(*passes, settings);
  options.stride = settings.integer("stride").value_or(options.stride);
  options.window = settings.integer("window").value_or(options.window);
  options.update = settings.choice<Update>("update").value_or(options.update);
  options.polish = settings.text("polish") != "off";
  options.planes = settings.text("planes") != "off";
  options.median_radius = settings.integer("median").value_or(options.median_radius);
  options.finish = settings.text("finish") != "off";
  options.align = settings.text("align") != "off";
  options.confidence =
      settings.has("confidence") || settings.has("min-confidence") || settings.wants_pictures;
  options.max_memory = memory_allowed(settings, default_max_memory);
  try {
    validate(options);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  return options;
}

void record_options(Report& report, const StereoOptions& options) {
  const auto on_or_off = [](bool on) { return std::string(on ? "on" : "off"); };
  record_model(report, options.smoothness, options.update);
  report.settings.insert(
      {{"contrast", on_or_off(options.follow_contrast)},
       {"passes", options.passes.empty() ? "none" : fmt::to_string(fmt::join(options.passes, ","))},
       {"stride", std::int64_t{options.stride}},
       {"window", std::int64_t{options.window}},
       {"polish", on_or_off(options.polish)},
       {"planes", on_or_off(options.planes)},
       {"median", std::int64_t{options.median_radius}},
       {"finish", on_or_off(options.finish)},
       {"align", on_or_off(options.align)}});
}

std::optional<double> metres_per_unit(const Settings& settings) {
  const std::optional<std::string> unit = settings.text("baseline-unit");
  return unit ? std::optional(units().at(*unit)) : std::nullopt;
}

}  // namespace normprod::jobs
