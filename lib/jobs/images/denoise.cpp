#include <normprod/jobs/denoise.h>

#include "images/denoise_report.h"
#include "run/interrupted.h"
#include "run/on_grid.h"

#include <normprod/io/text_file.h>
#include <normprod/jobs/memory.h>
#include <normprod/vision/image_quality.h>
#include <normprod/vision/pixels.h>

#include <algorithm>
#include <opencv2/core.hpp>
#include <utility>

namespace normprod::jobs {
namespace {

/// What drawing the pictures takes, as measured. A page thins a larger image.
constexpr std::size_t page_pixel_bytes = 40;
/// The program and its threads.
constexpr std::size_t program_bytes = 24'000'000;
constexpr std::size_t most_page_pixels = 7'000'000;

/// An image has all but settled by then, at any ε.
constexpr int ladder_iterations = 8;

/// In the order of `PatchEffort`.
const takes::Choice& efforts() {
  static const takes::Choice words{{"none", "quick", "standard", "thorough"}};
  return words;
}

DenoiseOptions options_of(const Settings& settings) {
  DenoiseOptions options{
      .sigma = settings.number("sigma"),
      .strength = settings.number("strength").value_or(1),
      .patches = settings.choice<PatchEffort>("patches").value_or(PatchEffort::quick),
      .penalty = settings.choice<Penalty>("smoothness"),
      .weight = settings.number("weight"),
      .truncation = settings.number("truncation"),
      .update = settings.choice<Update>("update"),
      .deviation = settings.has("confidence") || settings.wants_pictures,
      .solved_repeatedly = settings.for_comparison(),
      .max_memory = memory_allowed(settings, default_max_memory)};
  // What the machine's limits leave is already net of the program.
  if (options.max_memory == settings.bytes("max-memory").value_or(default_max_memory)) {
    options.other_memory = program_bytes;
  }
  if (settings.text("noise") != "auto") options.noise = settings.choice<NoiseKind>("noise");
  require<UsageError>(options.noise != NoiseKind::impulse || options.sigma.value_or(0) == 0,
                      "{} impulse takes no {}; for impulses on other noise, use mixed",
                      settings.spell("noise"), settings.spell("sigma"));
  return options;
}

void check_plane_count(const char* input, const Stack& given, const Stack& image) {
  if (given.empty() || given.size() == image.size()) return;
  throw InvalidInput(input, fmt::format("it has {} pages or channels, but the image has {}",
                                        given.size(), image.size()));
}

void check_truth(const cv::Mat& truth, const cv::Mat& image) {
  check_size("truth", truth, image.size(), "the image's");
  if (truth.depth() == image.depth() && colour_count(truth) == colour_count(image)) return;
  throw InvalidInput("truth",
                     "the truth must have the image's bit depth, and be grey only if it is");
}

cv::Mat checked_mask(const cv::Mat& image) {
  cv::Mat mask = mask_of(image);
  if (cv::countNonZero(mask) > 0) return mask;
  throw InvalidInput(
      "mask", "the whole mask is black or transparent; only the pixels to fill in should be");
}

/// Values keep their scale, so floats must suit whole numbers as they are.
void check_fits_16_bits(const cv::Mat& image, const Settings& settings) {
  constexpr double least_top = 2;
  const cv::Mat samples = image.reshape(1);
  double least = 0;
  double most = 0;
  cv::minMaxLoc(samples, &least, &most, nullptr, nullptr, cv::abs(samples) <= largest_sample);
  if (least >= 0 && most <= UINT16_MAX && (most >= least_top || most == least)) return;
  throw InvalidInput("image", fmt::format("its values run from {:g} to {:g}, which {} uint16 would "
                                          "clamp or round away; use float32",
                                          least, most, settings.spell("output-type")));
}

/// Half the noise, which is about what the eye tells apart, to two digits. A label image has none.
double tolerance_of(const Denoiser& denoiser) {
  const double half = std::max(denoiser.noise().sigma, denoiser.model().label_step.value_or(0)) / 2;
  return parse_number(fmt::format("{:.2g}", half)).value_or(half);
}

/// A copy of this depth that is black wherever `shown` is zero.
cv::Mat blanked(const cv::Mat& image, const cv::Mat& shown, int depth) {
  if (image.empty() || (image.depth() == depth && cv::countNonZero(~shown) == 0)) return image;
  cv::Mat copy;
  image.convertTo(copy, depth);
  return copy.setTo(0, ~shown);
}

}  // namespace

Options denoise_options() {
  takes::Choice noises = takes::Choice::up_to(NoiseKind::mixed);
  noises.words.emplace_back("auto");
  return Options{
             {"noise", noises, "KIND",
              "auto (the default), gaussian, poisson, impulse, or mixed for impulses on top "
              "of other noise."},
             {"sigma", takes::Number{0, 1e30}, "S",
              "The noise's standard deviation, in the image's own units. Given alone, it "
              "means Gaussian noise."},
             {"strength", takes::Number{0, 100}, "S",
              "Scales the noise that was found: 0.5 leaves more grain, and 2 smooths more. Default "
              "1."},
             {"mask", takes::Input{}, "FILE", "An image whose zeros mark pixels to fill in."},
             {"confidence", takes::Output{}, "FILE",
              "The standard deviation of each pixel's error, as .tif, .pfm or .npy, or coloured "
              "as .png."},
             {"output-type", takes::Choice{{"same", "uint16", "float32"}}, "TYPE",
              "The result's samples: same (the default), uint16 or float32. Values keep their "
              "scale."},
             {"patches", efforts(), "EFFORT",
              "How the model is made: none is the textbook's, quick (the default) a network's, "
              "standard blends in BM3D's estimate, and thorough does more of both."}} +
         grid_options();
}

const Vocabulary& denoise_vocabulary() {
  static const Vocabulary vocabulary{"denoise", denoise_options() + common_options()};
  return vocabulary;
}

int denoised_depth(int depth, const Settings& settings) {
  const std::string type = settings.text("output-type").value_or("same");
  return type == "uint16" ? CV_16U : type == "float32" ? CV_32F : depth;
}

DenoiseJob::DenoiseJob(DenoiseInputs inputs, Settings given)
    : Job(std::move(given)), inputs_(std::move(inputs)), options_(options_of(settings())) {
  check_grid_entropy(settings());
  const Stack& image = inputs_.image;
  if (image.empty()) throw InvalidInput("image", "the image is empty");
  if (inputs_.mask.size() > 1) check_plane_count("mask", inputs_.mask, image);
  check_plane_count("truth", inputs_.truth, image);
  for (std::size_t k = 0; k < image.size(); ++k) {
    const cv::Mat& plane = image[k];
    check_size("mask", mask_for(k), plane.size(), "the image's");
    if (!inputs_.truth.empty()) check_truth(inputs_.truth[k], plane);
    if (plane.depth() == CV_32F && denoised_depth(CV_32F, settings()) == CV_16U) {
      check_fits_16_bits(plane, settings());
    }
    if (count_missing_pixels(plane) < plane.total()) live_.push_back(k);
  }
  if (live_.empty()) live_ = {0};  // For the denoiser to refuse.
  for (cv::Mat& mask : inputs_.mask) mask = checked_mask(mask);
}

cv::Mat DenoiseJob::mask_for(std::size_t plane) const {
  return inputs_.mask.empty() ? cv::Mat() : inputs_.mask[plane % inputs_.mask.size()];
}

std::shared_ptr<const Denoiser> DenoiseJob::denoiser_for(std::size_t plane,
                                                         const Progress& progress) const {
  const Stack& image = inputs_.image;
  DenoiseOptions options = options_;
  options.mask = mask_for(plane);
  options.result_depth = denoised_depth(image[plane].depth(), settings());
  if (settings().wants_pictures) {
    options.memory_afterwards = std::min(image[plane].total(), most_page_pixels) * page_pixel_bytes;
  }
  options.solved_repeatedly &= image.size() == 1;
  for (std::size_t k = 0; k < image.size(); ++k) {
    // The input, the deviation, the result and its encoding.
    const std::size_t result = image[k].channels() * CV_ELEM_SIZE1(*options.result_depth);
    const std::size_t pixel = image[k].elemSize() + sizeof(float) + 2 * result;
    if (k != plane) options.other_memory += image[k].total() * pixel;
  }
  try {
    return std::make_shared<const Denoiser>(image[plane], options, progress);
  } catch (const std::invalid_argument& error) {
    throw InvalidInput("image", about_plane(plane, image.size()) + error.what());
  }
}

void DenoiseJob::prepare(const Progress& progress) {
  first_.reset();
  options_ = options_of(settings());  // A comparison may have changed the model.
  first_ = denoiser_for(live_[0], progress);
  first_model_ = first_->model();
  first_defaults_ = first_->default_options();
}

/// A large image is estimated tile by tile, as it is solved.
double DenoiseJob::preparation_share() const {
  return std::min(0.5, 1e6 / inputs_.image[0].total()) / live_.size();
}

SolveOptions DenoiseJob::defaults(std::optional<double> /*epsilon*/) const {
  return first_defaults_;
}

/// A stack may hold both photographs and label images, whose defaults differ.
SolveOptions DenoiseJob::options_for(const Denoiser& denoiser, SolveOptions shared) const {
  if (settings().for_comparison()) return shared;
  const SolveOptions own = denoiser.default_options();
  shared.epsilon = settings().number("epsilon").value_or(own.epsilon);
  shared.relative_gap = settings().number("gap").value_or(own.relative_gap);
  if (!shared.free_energy_gap)
    shared.residual = settings().number("residual").value_or(own.residual);
  if (shared.max_iterations && !settings().has("max-iterations")) {
    shared.max_iterations = own.max_iterations;
  }
  return shared;
}

Job::Temperatures DenoiseJob::temperatures() const {
  return {.typical = step_price(first_model_.smoothness),
          .iterations = ladder_iterations,
          .change_nothing = first_model_.kind == DenoiseModel::Kind::learned};
}

Job::Outcome DenoiseJob::outcome() const {
  return {{.values = results_[shown_plane()].image}, tolerance_};
}

Report DenoiseJob::solve(const SolveOptions& options, const Progress& progress) {
  const Stack& image = inputs_.image;
  results_.assign(image.size(), {});
  models_.assign(image.size(), {});
  std::vector<Report> reports;
  const int count = static_cast<int>(live_.size());
  const auto solve_plane = [&](int index, const SolveOptions& timed) {
    const std::size_t plane = live_[index];
    const Progress part = progress.part(1.0 * index / count, (index + 1.0) / count);
    // Only a single plane's model is kept, so that a stack never holds two.
    std::shared_ptr<const Denoiser> denoiser = count == 1 ? first_ : std::exchange(first_, nullptr);
    const double building = denoiser ? 0 : 0.5;
    if (!denoiser) denoiser = denoiser_for(plane, part.part(0, building));
    SolveOptions own = options_for(*denoiser, options);
    own.time_limit = timed.time_limit;
    const bool learned = denoiser->model().kind == DenoiseModel::Kind::learned;
    if (!learned) check_beliefs_for("confidence", settings(), own.epsilon);
    results_[plane] = denoiser->solve(own, part.part(building, 1));
    models_[plane] = denoiser->model();
    if (plane == shown_plane()) tolerance_ = tolerance_of(*denoiser);
    reports.push_back(plane_report(*denoiser, results_[plane]));
    if (learned && own.epsilon > 0) {
      reports.back().findings.emplace_back(
          "Solved at ε = 0: this model's mean is its optimum at any ε");
    }
    return results_[plane].summary;
  };
  const JointSummary joint = solve_in_turn(count, options, progress, solve_plane);
  require<Interrupted>(
      joint.solved == count && std::ranges::all_of(results_, &DenoiseResult::whole),
      "interrupted before the whole image was processed; nothing was written");
  for (std::size_t k = 0; k < image.size(); ++k) {
    if (!results_[k].image.empty()) continue;
    image[k].convertTo(results_[k].image, denoised_depth(image[k].depth(), settings()));
    results_[k].deviation = cv::Mat1f(image[k].size(), NAN);
  }

  Report report = image.size() == 1 ? reports[0] : stack_report(reports, live_, image.size());
  report.summary = joint.summary;
  report.settings.emplace("patches", efforts().words[static_cast<int>(options_.patches)]);
  report.errors = errors();
  const std::vector<std::string> warnings = input_warnings();
  report.warnings.insert(report.warnings.end(), warnings.begin(), warnings.end());
  return report;
}

std::vector<std::string> DenoiseJob::input_warnings() const {
  std::vector<std::string> warnings = inputs_.warnings;
  std::size_t missing = 0;
  for (const std::size_t k : live_) missing += count_missing_pixels(inputs_.image[k], mask_for(k));
  if (missing > 0) {
    warnings.push_back(fmt::format("{} pixel{} no value (NaN, or beyond ±1e30), and {} filled in.",
                                   missing, missing == 1 ? " had" : "s had",
                                   missing == 1 ? "was" : "were"));
  }
  if (const std::size_t blank = inputs_.image.size() - live_.size(); blank > 0) {
    warnings.push_back(fmt::format("{} of the planes had no value at all, and stayed so.", blank));
  }
  return warnings;
}

/// The means over the planes, at the input's depth.
std::vector<ErrorFigure> DenoiseJob::errors() const {
  if (inputs_.truth.empty()) return {};
  ImageQuality mean;
  for (const std::size_t k : live_) {
    cv::Mat result = results_[k].image;
    if (const int depth = inputs_.truth[k].depth(); result.depth() != depth) {
      results_[k].image.convertTo(result, depth);
    }
    const ImageQuality quality = image_quality(result, inputs_.truth[k]);
    mean.psnr += quality.psnr / live_.size();
    mean.ssim += quality.ssim / live_.size();
  }
  return {{"psnr", "PSNR", mean.psnr, "dB", true,
           "How near the result is to the truth. More is better; 3 dB halves the squared error."},
          {"ssim", "SSIM", mean.ssim, "", true,
           "How like the truth the result's local structure is. 1 is identical."}};
}

Stack DenoiseJob::planes() const {
  Stack planes;
  for (const DenoiseResult& result : results_) planes.push_back(result.image);
  return planes;
}

Picture DenoiseJob::uncertainty(std::size_t plane) const {
  const cv::Mat& values = results_.at(plane).deviation;
  if (models_.at(plane).kind == DenoiseModel::Kind::labels) {
    return {"Chance of a wrong value", values, Look::quantity, "",
            "The probability that a pixel's value is wrong, by the solver's beliefs."};
  }
  return {"Standard deviation", values, Look::quantity, "",
          "How far each pixel is likely to be from the truth, in the image's units."};
}

/// A page gets passed on, so it must not show what was masked or transparent. What was filled in
/// for a masked pixel tells nothing of it.
std::optional<Pictures> DenoiseJob::pictures() const {
  if (!settings().wants_pictures) return std::nullopt;
  const std::size_t plane = shown_plane();
  const cv::Mat& noisy = inputs_.image[plane];
  const cv::Mat visible = visible_pixels(noisy);
  const cv::Mat known = inputs_.mask.empty() ? visible : visible & mask_for(plane);
  const std::string about = about_plane(plane, inputs_.image.size());
  Pictures drawn{
      .inputs = {{about + "Noisy", blanked(noisy, known, noisy.depth())}},
      .result = {about + "Denoised", blanked(results_[plane].image, visible, noisy.depth())},
      .uncertainty = uncertainty(plane),
      .tolerance = tolerance_};
  drawn.result.meaning = "The image as the model restores it from the noisy one.";
  if (settings().for_comparison() && results_[plane].summary.epsilon == 0 &&
      models_[plane].kind != DenoiseModel::Kind::learned) {
    // Beliefs have no spread there. What a single run shows is an estimate of that at ε = 1.
    drawn.uncertainty.values = cv::Mat::zeros(noisy.size(), CV_32F);
  }
  drawn.uncertainty.values = blanked(drawn.uncertainty.values, visible, CV_32F);
  if (!inputs_.truth.empty()) {
    const cv::Mat& truth = inputs_.truth[plane];
    drawn.truth = blanked(truth, known & visible_pixels(truth), truth.depth());
  }
  return drawn;
}

}  // namespace normprod::jobs
