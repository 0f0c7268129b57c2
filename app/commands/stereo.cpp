#include "batch/batch.h"
#include "commands/image_files.h"

#include <normprod/core/require.h>
#include <normprod/io/disparity_file.h>
#include <normprod/io/ply.h>
#include <normprod/jobs/stereo.h>
#include <normprod/vision/pixels.h>
#include <tbb/parallel_invoke.h>

namespace normprod::app {
namespace {

void check_outputs(const Request& request) {
  for (const char* option : {"output", "confidence"}) check_map_format(request, option);
  check_map_format(request, "depth", request.settings.has("depth-scale") ? CV_16U : CV_32F);
  require<UsageError>(extension_of(request.path("cloud").value_or("a.ply")) == ".ply",
                      "--cloud must end in .ply");
  const Settings& settings = request.settings;
  if (!settings.flag("kitti")) return;
  require<UsageError>(extension_of(request.path("output").value_or("")) == ".png",
                      "--kitti needs an --output that ends in .png");
  require<UsageError>(
      settings.integer("min-disparity").value_or(0) >= 0 &&
          settings.integer("max-disparity").value_or(0) <= max_kitti_disparity,
      "--kitti holds disparities from 0 to {}; narrow the range, or write a .pfm instead",
      max_kitti_disparity);
}

StereoInputs read_inputs(const Request& request) {
  StereoInputs inputs;
  if (const auto path = request.path("mask")) inputs.mask = read_image(*path);
  if (const auto path = request.path("truth")) inputs.truth = read_map(*path);
  const std::vector<Path>& views = request.operands;
  tbb::parallel_invoke([&] { inputs.left = read_image(views.front()); },
                       [&] { inputs.right = views.size() > 1 ? read_image(views[1]) : cv::Mat(); });
  inputs.calibration = calibration_named(request.settings, inputs.left);
  inputs.sequence = request.sequence.get();
  return inputs;
}

void write_kitti(const StereoJob& job, const Request& request, const Path& path,
                 OutputFiles& files) {
  const bool range_given =
      request.settings.has("min-disparity") || request.settings.has("max-disparity");
  if (!range_given && job.findings().range_too_small) {
    throw FileError(path,
                    "KITTI's format cannot hold this pair's negative disparities; swap the "
                    "images if they are in the wrong order, or write a .pfm instead");
  }
  write_kitti_disparity(files, path, job.disparity().values);
}

void write_results(const StereoJob& job, const Request& request, OutputFiles& files) {
  if (const auto path = request.path("output"); path && request.settings.flag("kitti")) {
    write_kitti(job, request, *path, files);
  } else if (path) {
    write_map(files, *path, job.disparity());
  }
  if (const auto path = request.path("confidence")) write_map(files, *path, job.confidence());
  if (const auto path = request.path("left-view")) write_image(files, *path, job.left_view());
  if (const auto path = request.path("depth"); path && request.settings.has("depth-scale")) {
    write_image(files, *path, job.depth().values);
  } else if (path) {
    write_map(files, *path, job.depth());
  }
  if (const auto path = request.path("cloud")) {
    write_ply(files, *path, job.points(), point_colours(job.left_view()));
  }
}

OpenJob open(const Request& request) {
  check_outputs(request);
  require<UsageError>(!request.settings.flag("sequence") || request.sequence,
                      "--sequence is for frames in two folders, or in a --list");
  StereoInputs inputs = read_inputs(request);
  if (const auto path = request.path("left-view")) check_image_format(*path, inputs.left.type());
  Settings settings = request.settings;
  if (settings.flag("kitti")) settings.set("min-disparity", {"0"}, Source::preset);
  auto job = std::make_unique<StereoJob>(std::move(inputs), settings);
  const auto write = std::bind_front(write_results, std::cref(*job), request);
  return {std::move(job), write};
}

}  // namespace

Command stereo_command() {
  const Options kitti{
      {"kitti", takes::Nothing{}, "", "Write a .png output in KITTI's 16-bit format."}};
  const Options sequence{{"sequence", takes::Nothing{}, "",
                          "The items are consecutive frames from one rig. They share their "
                          "alignment and range, and what is still stays still."}};
  return {
      .name = "stereo",
      .operands = {"LEFT", "RIGHT"},
      .summary = "A disparity map, depth or a point cloud from a stereo pair",
      .description =
          "Finds the left view's disparity: its x matches the right view's x - d. The output is "
          "dense and sub-pixel in .pfm, .tif or .npy, or a coloured picture in .png. Networks "
          "predict the costs and the edge weights; the smoothness is by default linear, with "
          "weight 1 and truncation 3.",
      .options =
          stereo_pair_options() + kitti + stereo_model_options() + batch_options() + sequence,
      .examples =
          {{"A disparity map, with no tuning", "stereo left.png right.png -o disparity.pfm"},
           {"The best picture, and its error",
            "stereo left.png right.png --preset accurate --truth truth.pfm -o disparity.png"},
           {"Metres, and a point cloud without the doubtful pixels",
            "stereo left.png right.png --calibration calib.txt --depth depth.pfm "
            "--cloud scene.ply"},
           {"Millimetres in a 16-bit PNG, with no calibration file",
            "stereo left.png right.png --focal 640 --baseline 0.12 --depth depth.png "
            "--depth-scale 1000"}},
      .open = open,
      .batch_extension = [](const Path& /*input*/) -> std::string { return ".pfm"; }};
}

}  // namespace normprod::app
