#include "batch/batch.h"
#include "commands/image_files.h"

#include <normprod/jobs/denoise.h>

namespace normprod::app {
namespace {

/// The input's own, unless that would compress the result.
std::string lossless_extension(const Path& input) {
  const std::string own = extension_of(input);
  return is_image_name(input) && !own.starts_with(".j") ? own : ".png";
}

void write_results(const DenoiseJob& job, const Request& request, OutputFiles& files) {
  if (const auto path = request.path("output")) write_image(files, *path, job.image());
  if (const auto path = request.path("confidence")) write_map(files, *path, job.uncertainty());
}

OpenJob open(const Request& request) {
  DenoiseInputs inputs{read_image(request.operands[0]), read_if_given(request, "mask"),
                       read_if_given(request, "truth")};
  if (const auto path = request.path("output")) check_image_format(*path, inputs.image.type());
  check_map_format(request, "confidence");
  auto job = std::make_unique<DenoiseJob>(std::move(inputs), request.settings);
  const auto write = std::bind_front(write_results, std::cref(*job), request);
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
          "size, channels, bit depth and alpha, in any format that holds them: .png, .tif, .jpg, "
          ".pgm, .ppm, .pfm or .npy. By default it is the posterior mean at --epsilon 1. A binary "
          "or label image keeps its values.",
      .options = denoise_options() + batch_options(),
      .examples = {{"Denoise a photograph", "denoise noisy.png -o denoised.png"},
                   {"Fill in what a mask marks", "denoise clean.png --mask mask.png -o filled.png"},
                   {"The textbook model, measured against the truth",
                    "denoise noisy.png --preset plain --truth clean.png -o plain.png"}},
      .open = open,
      .batch_extension = lossless_extension};
}

}  // namespace normprod::app
