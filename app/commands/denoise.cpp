#include "batch/batch.h"
#include "commands/image_files.h"

#include <normprod/io/image_file.h>
#include <normprod/jobs/denoise.h>

namespace normprod::app {
namespace {

/// The input's own, unless that would compress the result.
std::string lossless_extension(const Path& input) {
  const std::string own = extension_of(input);
  return is_image_name(input) && !own.starts_with(".j") ? own : ".png";
}

Stack read_stack_if_given(const Request& request, const std::string& option) {
  const std::optional<Path> path = request.path(option);
  return path ? Stack(read_image_file(*path).planes()) : Stack();
}

/// Planes like the input's, for asking what a format holds. They have no pixels to read.
std::vector<cv::Mat> stand_ins(const ImageFile& input, const std::function<int(int)>& type_for) {
  std::vector<cv::Mat> planes = input.planes();
  for (cv::Mat& plane : planes) plane = cv::Mat(plane.size(), type_for(plane.type()), plane.data);
  return planes;
}

ImageFile pages_of(const std::vector<cv::Mat>& planes) {
  ImageFile file;
  for (const cv::Mat& plane : planes) file.pages.push_back({{plane}});
  return file;
}

/// Returns warnings about what the result's file will lack.
std::vector<std::string> check_outputs(const ImageFile& input, const Request& request) {
  if (const auto path = request.path("confidence")) {
    const int type = shows_map(*path) && input.planes().size() == 1 ? CV_8U : CV_32F;
    check_image_file(*path, pages_of(stand_ins(input, [&](int /*own*/) { return type; })));
  }
  const auto result_type = [&](int type) {
    return CV_MAKETYPE(denoised_depth(CV_MAT_DEPTH(type), request.settings), CV_MAT_CN(type));
  };
  const auto path = request.path("output");
  if (!path) return {};
  return check_image_file(*path, input.with_planes(stand_ins(input, result_type)));
}

void write_results(const DenoiseJob& job, const ImageFile& input, const Request& request,
                   OutputFiles& files) {
  std::vector<cv::Mat> planes = job.planes();
  if (const auto path = request.path("output")) {
    files.add(*path, encode_image_file(*path, input.with_planes(planes)));
  }
  if (const auto path = request.path("confidence"); path && shows_map(*path)) {
    write_map(files, *path, job.uncertainty());
  } else if (path) {
    for (std::size_t k = 0; k < planes.size(); ++k) planes[k] = job.uncertainty(k).values;
    files.add(*path, encode_image_file(*path, pages_of(planes)));
  }
}

OpenJob open(const Request& request) {
  ImageFile input = read_image_file(request.operands[0]);
  if (request.settings.text("output-type").value_or("same") != "same") input.forget_sample_type();
  DenoiseInputs inputs{input.planes(), read_stack_if_given(request, "mask"),
                       read_stack_if_given(request, "truth"), check_outputs(input, request)};
  auto job = std::make_unique<DenoiseJob>(std::move(inputs), request.settings);
  const auto write = std::bind_front(write_results, std::cref(*job), std::move(input), request);
  return {std::move(job), write};
}

}  // namespace

Command denoise_command() {
  return {
      .name = "denoise",
      .operands = {"IMAGE"},
      .summary = "Remove an image's noise, and fill its holes",
      .description =
          "Finds the kind and the level of the noise, and removes it. The output keeps the image's "
          "size, pages, channels, bit depth, alpha and metadata, in any format that holds them: "
          ".png, .tif, .jpg, .webp, .bmp, .fits, .pgm, .ppm, .pfm or .npy. A network predicts "
          "a Gaussian MRF, whose optimum is the result. A binary or label image keeps its values.",
      .options = denoise_options() + batch_options(),
      .examples = {{"Denoise a photograph", "denoise noisy.png -o denoised.png"},
                   {"Fill in what a mask marks", "denoise clean.png --mask mask.png -o filled.png"},
                   {"The textbook model, measured against the truth",
                    "denoise noisy.png --preset plain --truth clean.png -o plain.png"}},
      .open = open,
      .batch_extension = lossless_extension};
}

}  // namespace normprod::app
