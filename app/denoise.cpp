#include "batch.h"
#include "command.h"

#include <fmt/core.h>
#include <normprod/io/image.h>
#include <normprod/vision/denoise.h>
#include <normprod/vision/image_quality.h>

#include <algorithm>
#include <opencv2/core.hpp>

namespace normprod::app {
namespace {

/// In the order of `NoiseKind`, after "auto", and of `PatchEffort`.
const std::vector<std::string> noise_words{"auto", "gaussian", "poisson", "impulse", "mixed"};
const std::vector<std::string> patch_words{"none", "quick", "standard", "thorough"};

int index_of(const std::vector<std::string>& words, const std::string& word) {
  return static_cast<int>(std::ranges::find(words, word) - words.begin());
}

int colours_of(const cv::Mat& image) { return image.channels() < 3 ? 1 : 3; }

cv::Mat read_image_sized_as(const cv::Mat& image, const Path& path) {
  cv::Mat other = read_image(path);
  if (other.size() != image.size()) {
    throw FileError(path, fmt::format("its size is {} × {}, but the image's is {} × {}", other.cols,
                                      other.rows, image.cols, image.rows));
  }
  return other;
}

/// Zero where every colour of the file is.
cv::Mat read_mask(const cv::Mat& image, const Path& path) {
  const cv::Mat file = read_image_sized_as(image, path);
  cv::Mat mask = cv::Mat::zeros(image.size(), CV_8U);
  for (int c = 0; c < colours_of(file); ++c) {
    cv::Mat colour;
    cv::extractChannel(file, colour, c);
    mask |= colour != 0;
  }
  if (cv::countNonZero(mask) == 0) {
    throw FileError(path, "the whole mask is zero; only the pixels to fill in should be");
  }
  return mask;
}

cv::Mat read_truth(const cv::Mat& image, const Path& path) {
  cv::Mat truth = read_image_sized_as(image, path);
  if (truth.depth() != image.depth() || colours_of(truth) != colours_of(image)) {
    throw FileError(path, "the truth must have the image's bit depth, and be grey only if it is");
  }
  return truth;
}

DenoiseOptions options_of(const Settings& settings) {
  DenoiseOptions options{
      .sigma = settings.number("sigma"),
      .patches = PatchEffort{index_of(patch_words, settings.text("patches").value_or("standard"))},
      .weight = settings.number("weight"),
      .truncation = settings.number("truncation"),
      .deviation = settings.has("confidence") || settings.wants_pictures,
      .solved_repeatedly = settings.wants_pictures && !settings.has("output"),
      .max_memory = settings.bytes("max-memory").value_or(default_max_memory)};
  if (const int noise = index_of(noise_words, settings.text("noise").value_or("auto")); noise > 0) {
    options.noise = NoiseKind{noise - 1};
  }
  if (settings.has("smoothness")) options.penalty = settings.smoothness({}).penalty;
  if (options.noise == NoiseKind::impulse && options.sigma > 0) {
    throw UsageError("--noise impulse takes no --sigma; for impulses on other noise, use mixed");
  }
  return options;
}

/// The input's own, unless that would compress the result.
std::string lossless_extension(const Path& input) {
  const std::string own = extension_of(input);
  return is_image_name(input) && !own.starts_with(".j") ? own : ".png";
}

class DenoiseJob : public Job {
 public:
  explicit DenoiseJob(const Settings& settings)
      : settings_(settings),
        options_(options_of(settings)),
        image_(read_image(settings.operands[0])) {
    if (const auto path = settings.path("output")) check_image_format(*path, image_.type());
    if (const auto path = settings.path("confidence"); path && extension_of(*path) != ".png") {
      check_image_format(*path, CV_32F);
    }
    if (const auto path = settings.path("mask")) options_.mask = read_mask(image_, *path);
    if (const auto path = settings.path("truth")) truth_ = read_truth(image_, *path);
  }

  /// A large image is estimated tile by tile, as it is solved.
  double preparation_share() const override { return std::min(0.5, 1e6 / image_.total()); }

  void prepare(const Progress& progress) override {
    try {
      denoiser_ = std::make_unique<Denoiser>(image_, options_, progress);
    } catch (const std::invalid_argument& error) {
      throw FileError(settings_.operands[0], error.what());
    }
  }

  SolveOptions defaults() const override { return denoiser_->default_options(); }
  std::vector<double> epsilon_ladder() const override { return {0, 0.1, 1, 3, 10}; }

  Result solve(const SolveOptions& options, const Progress& progress) override {
    if (options.entropy == Entropy::convex_bethe) {
      throw UsageError("--entropy convex-bethe is for UAI models; use trw, bethe or uniform");
    }
    if (settings_.has("confidence") && options.epsilon == 0) {
      throw UsageError("--confidence needs an --epsilon above 0");
    }
    const DenoiseResult result = denoiser_->solve(options, progress);
    return {report_of(result), [=, this](OutputFiles& files) { write(result, files); },
            [=, this] { return pictures(result); }};
  }

 private:
  Report report_of(const DenoiseResult& result) const {
    const Noise& noise = denoiser_->noise();
    const DenoiseModel& model = denoiser_->model();
    Report report{.summary = result.summary,
                  .model = result.scope,
                  .settings = {{"noise", std::string(name(noise.kind))},
                               {"sigma", noise.sigma},
                               {"patches", patch_words[static_cast<int>(options_.patches)]},
                               {"smoothness", name(model.smoothness.penalty)},
                               {"weight", model.smoothness.weight},
                               {"truncation", model.smoothness.truncation}},
                  .figures = {{"noise_correlated", noise.correlated},
                              {"noise_depends_on_level", noise.depends_on_level},
                              {"salt_and_pepper_share", noise.salt_and_pepper},
                              {"random_impulse_share", noise.random_impulses},
                              {"labels", std::int64_t{model.labels}}},
                  .findings = {"Noise: " + describe(noise)},
                  .warnings = denoiser_->warnings()};
    if (model.label_step) {
      report.figures.emplace("label_step", *model.label_step);
    } else {
      report.findings.push_back(fmt::format("Label image: its {} values are kept", model.labels));
    }
    if (!truth_.empty()) {
      const ImageQuality quality = image_quality(result.image, truth_);
      report.errors = {{"psnr", "PSNR", quality.psnr, "dB", true},
                       {"ssim", "SSIM", quality.ssim, "", true}};
    }
    return report;
  }

  Picture uncertainty(const DenoiseResult& result) const {
    return {denoiser_->model().label_step ? "Standard deviation" : "Chance of a wrong value",
            result.deviation, Look::quantity};
  }

  void write(const DenoiseResult& result, OutputFiles& files) const {
    if (const auto path = settings_.path("output")) write_image(files, *path, result.image);
    if (const auto path = settings_.path("confidence")) {
      const bool coloured = extension_of(*path) == ".png";
      write_image(files, *path,
                  coloured ? with_legend(uncertainty(result)) : cv::Mat(result.deviation));
    }
  }

  Pictures pictures(const DenoiseResult& result) const {
    return {.inputs = {{"Noisy", image_}},
            .result = {"Denoised", result.image},
            .uncertainty = uncertainty(result),
            .truth = truth_,
            .tolerance = denoiser_->model().label_step.value_or(0) / 2};
  }

  Settings settings_;
  DenoiseOptions options_;
  cv::Mat image_;
  cv::Mat truth_;
  std::unique_ptr<Denoiser> denoiser_;
};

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
          "or "
          "label image keeps its values.",
      .options =
          Options{
              {"noise", takes::Choice{noise_words}, "KIND",
               "auto (the default), gaussian, poisson, impulse, or mixed for impulses on top "
               "of other noise."},
              {"sigma", takes::Number{0, 1e30}, "S",
               "The noise's standard deviation, in the image's own units. Without --noise it "
               "means Gaussian noise."},
              {"mask", takes::InputFile{}, "FILE", "An image whose zeros mark pixels to fill in."},
              {"confidence", takes::OutputFile{}, "FILE",
               "Each pixel's posterior standard deviation, as .tif, .pfm or .npy, or coloured "
               "as .png."},
              {"patches", takes::Choice{patch_words}, "EFFORT",
               "The work spent on the patch-based estimate in the data term: none, quick, "
               "standard (the default) or thorough."}} +
          smoothness_options() + batch_options(),
      .examples = {{"Denoise a photograph", "denoise noisy.png -o denoised.png"},
                   {"Fill in what a mask marks", "denoise clean.png --mask mask.png -o filled.png"},
                   {"The textbook model, measured against the truth",
                    "denoise noisy.png --preset plain --truth clean.png -o plain.png"}},
      .open = [](const Settings& settings) -> std::unique_ptr<Job> {
        return std::make_unique<DenoiseJob>(settings);
      },
      .batch_extension = lossless_extension};
}

}  // namespace normprod::app
