#pragma once

#include <normprod/core/progress.h>
#include <normprod/solver/grid_solver.h>
#include <normprod/vision/tiles.h>

#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace normprod {

/// `mixed` is impulses on top of any other noise.
enum class NoiseKind { gaussian, poisson, impulse, mixed };

std::string_view name(NoiseKind kind);

/// How much the model learns from the patches around each pixel. `none` is the textbook model;
/// under `quick` a network predicts the model; `standard` blends BM3D's estimate in; and `thorough`
/// takes the mean of eight predictions too.
enum class PatchEffort { none, quick, standard, thorough };

/// Whatever is unset is found from the image.
struct DenoiseOptions {
  std::optional<NoiseKind> noise;
  /// The noise's standard deviation, in the image's units. Without `noise` it means Gaussian noise.
  std::optional<double> sigma;
  /// Scales the noise that was found or given.
  double strength = 1;
  /// Of the image's size, CV_8UC1. Zero marks pixels to fill in.
  cv::Mat mask;
  PatchEffort patches = PatchEffort::quick;
  /// Anything but an untruncated quadratic calls for the textbook model. Its distances are counted
  /// in labels, and `DenoiseModel::label_step` says how far apart those lie.
  std::optional<Penalty> penalty;
  std::optional<double> weight;
  std::optional<double> truncation;
  std::optional<Update> update;
  /// Fill `DenoiseResult::deviation`.
  bool deviation = false;
  /// Keep every tile's estimate between solves, if the memory allows.
  bool solved_repeatedly = false;
  /// CV_16U or CV_32F, for a result of another depth than the image's. Values keep their scale.
  std::optional<int> result_depth;
  std::size_t max_memory = default_max_memory;
  /// The part of that which the caller holds for other things.
  std::size_t other_memory = 0;
  /// What the caller needs once the tiles are freed. It may refuse the job, but moves no tile.
  std::size_t memory_afterwards = 0;
};

struct Noise {
  NoiseKind kind = NoiseKind::gaussian;
  /// The root mean square of all but the impulses, in the image's units.
  double sigma = 0;
  bool depends_on_level = false;
  /// Neighbouring pixels share their noise, as in a camera's pictures.
  bool correlated = false;
  /// The shares of samples that were set to an extreme, and to any value at random.
  double salt_and_pepper = 0;
  double random_impulses = 0;
};

/// As in "Gaussian, σ = 15.2, with 9.8% random impulses".
std::string describe(const Noise& noise);

struct DenoiseModel {
  /// The learned model is Gaussian: its labels are real numbers, and its result is the same at any
  /// ε. The labels of a label image are its own values.
  enum class Kind { learned, textbook, labels };

  Kind kind = Kind::learned;
  int labels = 0;
  Smoothness smoothness;
  /// In the textbook model: the typical distance between two labels, in the image's units.
  std::optional<double> label_step;
  Update update = Update::round_trip;
};

struct DenoiseResult {
  /// Of the input's size and channels: the MAP labeling at ε = 0, else the posterior mean. A label
  /// image gets each pixel's most probable value.
  cv::Mat image;
  /// The standard deviation of each pixel's error, in the image's units. The textbook model gives
  /// its beliefs'; at ε = 0, that of ε = 1 as the energy's curvature suggests it. A label image has
  /// the probability that the value is wrong, if ε > 0.
  cv::Mat1f deviation;
  Summary summary;
  /// A sentence on which models the energy and the bound belong to.
  std::string scope;
  /// False if an interruption left some part unprocessed.
  bool whole = true;
};

/// Denoises one image, at as many temperatures as wanted.
class Denoiser {
 public:
  /// Measures the noise and builds the model. `image` is CV_8U, CV_16U or CV_32F; grey, grey and
  /// alpha, BGR or BGRA; and must not change while this lives. Samples that are not finite, or
  /// beyond ±1e30, are missing. Throws std::invalid_argument on bad input, and NotEnoughMemory
  /// if the job cannot fit its memory.
  explicit Denoiser(const cv::Mat& image, const DenoiseOptions& options = {},
                    const Progress& progress = {});
  ~Denoiser();

  const Noise& noise() const;
  const DenoiseModel& model() const;
  const std::vector<std::string>& warnings() const;
  /// The ε and the limits that measure best for this model.
  SolveOptions default_options() const;

  /// After an interruption, the parts not reached keep their input.
  DenoiseResult solve(const SolveOptions& options, const Progress& progress = {}) const;
  DenoiseResult solve() const { return solve(default_options()); }

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

}  // namespace normprod
