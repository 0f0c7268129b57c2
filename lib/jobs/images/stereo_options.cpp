#include "images/stereo_options.h"

#include "run/on_grid.h"

#include <normprod/jobs/memory.h>

#include <algorithm>
#include <array>

namespace normprod::jobs {
namespace {

const std::map<std::string, double>& units() {
  static const std::map<std::string, double> metres{
      {"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"in", 0.0254}};
  return metres;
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
      {"confidence", takes::Output{}, "FILE",
       "The probability that each pixel is within 2 px of the truth."},
      {"min-confidence", takes::Number{0, 1}, "C",
       "Make less sure pixels infinite. Without it, only the depth and the cloud leave out pixels: "
       "those below 0.9, and those too far to measure. 0 keeps them."},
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
              "Weaken the smoothness at the edges of objects (on)."},
             {"sizes", takes::Integer{0, StereoOptions::max_sizes}, "N",
              "At how many sizes the networks match the pair, or 0 for the textbook model (1)."},
             {"stride", takes::Integer{1, StereoOptions::max_stride}, "N",
              "Match the views at 1/N of their size (1)."},
             {"window", takes::Integer{3, GridMrf::max_labels}, "N",
              "The labels that a pixel of the learned model keeps (8)."},
             {"polish", on_or_off, "on|off",
              "Improve the final model's labeling by whole rows and columns (on)."},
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
  options.sizes = settings.integer("sizes").value_or(options.sizes);
  options.stride = settings.integer("stride").value_or(options.stride);
  options.window = settings.integer("window").value_or(options.window);
  options.update = settings.choice<Update>("update").value_or(options.update);
  options.polish = settings.text("polish") != "off";
  options.align = settings.text("align") != "off";
  options.confidence =
      settings.wants_pictures ||
      std::ranges::any_of(std::array{"confidence", "min-confidence", "depth", "cloud"},
                          [&](const char* name) { return settings.has(name); });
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
  report.settings.insert({{"contrast", on_or_off(options.follow_contrast)},
                          {"sizes", std::int64_t{options.sizes}},
                          {"stride", std::int64_t{options.stride}},
                          {"window", std::int64_t{options.window}},
                          {"polish", on_or_off(options.polish)},
                          {"align", on_or_off(options.align)}});
}

std::optional<double> metres_per_unit(const Settings& settings) {
  const std::optional<std::string> unit = settings.text("baseline-unit");
  return unit ? std::optional(units().at(*unit)) : std::nullopt;
}

}  // namespace normprod::jobs
