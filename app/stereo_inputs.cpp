#include "stereo_inputs.h"

#include <fmt/core.h>
#include <normprod/io/calibration.h>
#include <normprod/io/disparity_file.h>
#include <normprod/io/image.h>
#include <tbb/parallel_invoke.h>

#include <map>
#include <opencv2/core.hpp>

namespace normprod::app {
namespace {

const std::map<std::string, double>& metres_per_unit() {
  static const std::map<std::string, double> units{
      {"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"in", 0.0254}};
  return units;
}

void check_size(const Path& path, cv::Size size, cv::Size wanted) {
  if (size == wanted) return;
  throw FileError(path, fmt::format("its size is {} × {}, but the left view's is {} × {}",
                                    size.width, size.height, wanted.width, wanted.height));
}

/// Black or transparent pixels become zero.
cv::Mat1b read_mask(const Path& path) {
  std::vector<cv::Mat> channels;
  cv::split(read_image(path), channels);
  const std::size_t colours = channels.size() < 3 ? 1 : 3;
  cv::Mat mask = channels[0] != 0;
  for (std::size_t channel = 1; channel < colours; ++channel) mask |= channels[channel] != 0;
  if (channels.size() > colours) mask &= channels.back() != 0;
  return mask;
}

void read_geometry(const Settings& settings, StereoInputs& inputs) {
  std::vector<TextFile> files;
  for (const std::string& path : settings.all("calibration")) files.emplace_back(path);
  if (files.size() > 2) throw UsageError("--calibration takes one file or two");
  auto [rig, kind] =
      read_calibration(files, {inputs.left.cols, inputs.left.rows, inputs.left.channels() >= 3});
  if (const auto unit = settings.text("baseline-unit")) {
    rig.metres_per_unit = metres_per_unit().at(*unit);
  }
  if (!rig.metres_per_unit && (settings.has("depth") || settings.has("cloud"))) {
    throw UsageError(
        fmt::format("{} does not say what unit its lengths are in; give --baseline-unit",
                    files.back().path().string()));
  }
  inputs.knows_unit = rig.metres_per_unit.has_value();
  inputs.calibration_kind = kind;
  inputs.geometry.emplace(std::move(rig), inputs.left.size());
  if (settings.flag("rectified")) inputs.geometry->take_images_as_rectified();
}

}  // namespace

void StereoInputs::rectify() {
  if (!geometry || !geometry->rectifies()) return;
  mask = geometry->rectified_mask(mask.empty() ? cv::Mat1b(left.size(), 255) : mask);
  left = geometry->rectified(0, left);
  right = geometry->rectified(1, right);
}

std::string StereoInputs::describe_calibration() const {
  if (!geometry) return {};
  return fmt::format("Calibration: {}; focal length {:.1f} px, baseline {:.4g}{}{}",
                     calibration_kind, geometry->focal_length(), geometry->baseline(),
                     knows_unit ? " m" : "",
                     geometry->rectifies() ? "; raw images, rectified" : "");
}

Options stereo_input_options() {
  takes::Choice units;
  for (const auto& [name, metres] : metres_per_unit()) units.words.push_back(name);
  return {{"mask", takes::InputFile{}, "FILE", "Left pixels that are zero here become infinite."},
          {"calibration", takes::InputFile{}, "FILE",
           "Middlebury's calib.txt, KITTI's, or OpenCV's or ROS's YAML; twice for two files. Where "
           "it has distortion and pose, the images are rectified.",
           true},
          {"baseline-unit", units, "", "The unit of an OpenCV calibration's lengths."},
          {"rectified", takes::Nothing{}, "",
           "The images have been rectified with this calibration already."},
          {"truth-scale", takes::Number{1e-6, 1e6}, "S",
           "The steps of an integer --truth in a pixel of disparity (256 for 16 bits)."}};
}

StereoInputs read_stereo_inputs(const Settings& settings) {
  if (!settings.has("calibration") && (settings.has("depth") || settings.has("cloud"))) {
    throw UsageError("--depth and --cloud need the cameras' --calibration");
  }
  StereoInputs inputs;
  tbb::parallel_invoke([&] { inputs.left = read_image(settings.operands[0]); },
                       [&] { inputs.right = read_image(settings.operands[1]); });
  const cv::Size size = inputs.left.size();
  check_size(settings.operands[1], inputs.right.size(), size);
  if (const auto path = settings.path("left-view")) check_image_format(*path, inputs.left.type());
  if (const auto path = settings.path("mask")) {
    inputs.mask = read_mask(*path);
    check_size(*path, inputs.mask.size(), size);
  }
  if (settings.has("calibration")) read_geometry(settings, inputs);
  if (const auto path = settings.path("truth")) {
    inputs.truth = read_disparity(*path, settings.number("truth-scale"));
    check_size(*path, inputs.truth.size(), inputs.geometry ? inputs.geometry->size() : size);
  }
  return inputs;
}

}  // namespace normprod::app
