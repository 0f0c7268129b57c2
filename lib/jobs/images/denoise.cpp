#include <normprod/jobs/denoise.h>

#include "run/on_grid.h"

#include <normprod/vision/image_quality.h>
#include <normprod/vision/pixels.h>

#include <opencv2/core.hpp>

namespace normprod::jobs {
namespace {

/// In the order of `PatchEffort`.
const takes::Choice& efforts() {
  static const takes::Choice words{{"none", "quick", "standard", "thorough"}};
  return words;
}

DenoiseOptions options_of(const Settings& settings) {
  DenoiseOptions options{
      .sigma = settings.number("sigma"),
      .patches = settings.choice<PatchEffort>("patches").value_or(PatchEffort::standard),
      .penalty = settings.choice<Penalty>("smoothness"),
      .weight = settings.number("weight"),
      .truncation = settings.number("truncation"),
      .update = settings.choice<Update>("update"),
      .deviation = settings.has("confidence") || settings.wants_pictures,
      .solved_repeatedly = settings.for_comparison(),
      .max_memory = settings.bytes("max-memory").value_or(default_max_memory)};
  if (settings.text("noise") != "auto") options.noise = settings.choice<NoiseKind>("noise");
  require<UsageError>(options.noise != NoiseKind::impulse || options.sigma.value_or(0) == 0,
                      "{} impulse takes no {}; for impulses on other noise, use mixed",
                      settings.spell("noise"), settings.spell("sigma"));
  return options;
}

}  // namespace

Options denoise_options() {
  takes::Choice noises = takes::Choice::up_to(NoiseKind::mixed);
  noises.words.emplace_back("auto");
  return Options{{"noise", noises, "KIND",
                  "auto (the default), gaussian, poisson, impulse, or mixed for impulses on top "
                  "of other noise."},
                 {"sigma", takes::Number{0, 1e30}, "S",
                  "The noise's standard deviation, in the image's own units. Given alone, it "
                  "means Gaussian noise."},
                 {"mask", takes::Input{}, "FILE", "An image whose zeros mark pixels to fill in."},
                 {"confidence", takes::Output{}, "FILE",
                  "Each pixel's posterior standard deviation, as .tif, .pfm or .npy, or coloured "
                  "as .png."},
                 {"patches", efforts(), "EFFORT",
                  "The work spent on the BM3D estimate in the data term: none, quick, "
                  "standard (the default) or thorough."}} +
         grid_options();
}

const Vocabulary& denoise_vocabulary() {
  static const Vocabulary vocabulary{"denoise", denoise_options() + common_options()};
  return vocabulary;
}

DenoiseJob::DenoiseJob(DenoiseInputs inputs, Settings given)
    : Job(std::move(given)), inputs_(std::move(inputs)), options_(options_of(settings())) {
  check_grid_entropy(settings());
  const auto& [image, mask, truth] = inputs_;
  check_size("mask", mask, image.size(), "the image's");
  check_size("truth", truth, image.size(), "the image's");
  if (!truth.empty() &&
      (truth.depth() != image.depth() || colour_count(truth) != colour_count(image))) {
    throw InvalidInput("truth",
                       "the truth must have the image's bit depth, and be grey only if it is");
  }
  if (mask.empty()) return;
  options_.mask = inputs_.mask = mask_of(mask);
  if (cv::countNonZero(options_.mask) == 0) {
    throw InvalidInput(
        "mask", "the whole mask is black or transparent; only the pixels to fill in should be");
  }
}

void DenoiseJob::prepare(const Progress& progress) {
  try {
    denoiser_ = std::make_unique<Denoiser>(inputs_.image, options_, progress);
  } catch (const std::invalid_argument& error) {
    throw InvalidInput("image", error.what());
  }
}

/// A large image is estimated tile by tile, as it is solved.
double DenoiseJob::preparation_share() const { return std::min(0.5, 1e6 / inputs_.image.total()); }

SolveOptions DenoiseJob::defaults(std::optional<double> /*epsilon*/) const {
  return denoiser_->default_options();
}

std::vector<double> DenoiseJob::epsilon_ladder() const { return {0, 0.1, 1, 3, 10}; }

Report DenoiseJob::solve(const SolveOptions& options, const Progress& progress) {
  check_beliefs_for("confidence", settings(), options.epsilon);
  result_ = {};
  result_ = denoiser_->solve(options, progress);
  const Noise& noise = denoiser_->noise();
  const DenoiseModel& model = denoiser_->model();
  Report report{.summary = result_.summary,
                .model = result_.scope,
                .settings = {{"noise", std::string(name(noise.kind))},
                             {"sigma", noise.sigma},
                             {"patches", efforts().words[static_cast<int>(options_.patches)]}},
                .figures = {{"noise_correlated", noise.correlated},
                            {"noise_depends_on_level", noise.depends_on_level},
                            {"salt_and_pepper_share", noise.salt_and_pepper},
                            {"random_impulse_share", noise.random_impulses},
                            {"labels", std::int64_t{model.labels}}},
                .findings = {"Noise: " + describe(noise)},
                .warnings = denoiser_->warnings()};
  record_model(report, model.smoothness, model.update);
  if (model.label_step) {
    report.figures.emplace("label_step", *model.label_step);
  } else {
    report.findings.push_back(fmt::format("Label image: its {} values are kept", model.labels));
  }
  if (!inputs_.truth.empty()) {
    const ImageQuality quality = image_quality(result_.image, inputs_.truth);
    report.errors = {{"psnr", "PSNR", quality.psnr, "dB", true},
                     {"ssim", "SSIM", quality.ssim, "", true}};
  }
  return report;
}

Picture DenoiseJob::uncertainty() const {
  return {denoiser_->model().label_step ? "Standard deviation" : "Chance of a wrong value",
          result_.deviation, Look::quantity};
}

std::optional<Pictures> DenoiseJob::pictures() const {
  if (!settings().wants_pictures) return std::nullopt;
  return Pictures{.inputs = {{"Noisy", inputs_.image}},
                  .result = {"Denoised", result_.image},
                  .uncertainty = uncertainty(),
                  .truth = inputs_.truth,
                  .tolerance = denoiser_->model().label_step.value_or(0) / 2};
}

}  // namespace normprod::jobs
