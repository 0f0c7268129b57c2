#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "denoise/model/level_field.h"
#include "denoise/model/restoration.h"

namespace normprod::denoising {
namespace {

/// The costs curvature × (label − target)², less the least of them.
void write_parabola(float target, float curvature, int labels, float* __restrict costs) {
  const auto best = static_cast<float>(std::clamp(cvRound(target), 0, labels - 1));
  const float mirror = 2 * target - best;

  for (int label = 0; label < labels; ++label) {
    costs[label] = curvature * std::abs((label - best) * (label - mirror));
  }
}

class LevelTile : public TileModel {
 public:
  LevelTile(LevelField field, const Planes& samples, const NoiseModel& noise,
            const LevelModel& model)
      : field_(std::move(field)), noise_(noise), model_(model) {
    if (noise.noiseless) samples_ = samples;
  }

  SolvedPlane solve(std::size_t plane, const SolveOptions& options, GridOptions wanted,
                    bool with_deviation) const override {
    const GridMrf mrf = grid_model(plane);
    wanted.moments = options.epsilon > 0;
    wanted.margin = with_deviation && options.epsilon == 0;
    GridSolution solution = normprod::solve(mrf, options, wanted);

    const cv::Size size(mrf.width, mrf.height);
    SolvedPlane solved{.summary = std::move(solution.summary)};
    solved.value = plane_of(size, [&](int y, int x) {
      const std::size_t pixel = static_cast<std::size_t>(y) * size.width + x;
      const double label = wanted.moments ? solution.mean[pixel] : solution.labeling[pixel];
      return base(plane, y, x) +
             (label - mrf.offsets[pixel] + first_label(plane, y, x)) * model_.step;
    });
    if (!with_deviation) return solved;
    solved.deviation = plane_of(size, [&](int y, int x) {
      const std::size_t pixel = static_cast<std::size_t>(y) * size.width + x;
      // A normal distribution with a deviation of s labels has a margin of about 2 / s².
      const float labels =
          wanted.moments ? solution.deviation[pixel] : std::sqrt(2 / solution.margin[pixel]);
      return std::min<float>(labels, model_.labels) * model_.step;
    });
    return solved;
  }

  Restored finish(const std::vector<SolvedPlane>& solved) const override {
    Planes planes = field_.centre;
    for (std::size_t c = 0; c < solved.size(); ++c) planes[c] = solved[c].value;
    if (field_.opponent) planes = from_opponent(planes);
    Restored restored{planes_of(planes.size(), [&](std::size_t c) {
      cv::Mat1f colour = noise_.stabilisers[c].unbiased_inverse(planes[c]);
      if (noise_.noiseless) samples_[c].copyTo(colour, field_.precision[c] >= LevelField::exact);
      return colour;
    })};
    if (!solved[0].deviation.empty()) restored.deviation = deviation(solved, restored.colours);
    return restored;
  }

 private:
  float base(std::size_t plane, int y, int x) const {
    return field_.base.empty() ? 0 : field_.base[plane](y, x);
  }

  /// A pixel's value in `planes`, counted in labels.
  double in_labels(const Planes& planes, std::size_t plane, int y, int x) const {
    return (planes[plane](y, x) - base(plane, y, x)) * labels_per_unit_;
  }

  int first_label(std::size_t plane, int y, int x) const {
    return cvRound(in_labels(field_.centre, plane, y, x) - (model_.labels - 1) / 2.0);
  }

  GridMrf grid_model(std::size_t plane) const {
    const cv::Size size = field_.centre[plane].size();
    const int labels = model_.labels;
    GridMrf mrf{.width = size.width,
                .height = size.height,
                .labels = labels,
                .smoothness = model_.smoothness};
    auto& costs = mrf.costs.emplace<Buffer<float>>(mrf.pixels() * labels);
    auto& weights =
        mrf.edge_weights.emplace<Buffer<float>>(mrf.pixels() * field_.edge_weights.size());
    mrf.offsets.resize(mrf.pixels());
    tbb::parallel_for(0, size.height, [&](int y) {
      std::size_t pixel = static_cast<std::size_t>(y) * size.width;
      for (std::size_t way = 0; way < field_.edge_weights.size(); ++way) {
        std::copy_n(field_.edge_weights[way][y], size.width, &weights[way * mrf.pixels() + pixel]);
      }
      for (int x = 0; x < size.width; ++x, ++pixel) {
        const int first = first_label(plane, y, x);
        // Levels past the solver's reach, tens of thousands of deviations up, share its last
        // window.
        mrf.offsets[pixel] = std::clamp(first, -GridMrf::max_offset, GridMrf::max_offset);
        write_parabola(static_cast<float>(in_labels(field_.target, plane, y, x) - first),
                       field_.precision[plane](y, x) * square(model_.step) / 2, labels,
                       &costs[pixel * labels]);
      }
    });
    return mrf;
  }

  /// The root mean square over the colours, in the image's units.
  cv::Mat1f deviation(const std::vector<SolvedPlane>& solved, const Planes& colours) const {
    return plane_of(colours[0].size(), [&](int y, int x) {
      double variance = 0;
      for (std::size_t c = 0; c < solved.size(); ++c) {
        if (field_.precision[c](y, x) >= LevelField::exact) continue;
        variance +=
            square(solved[c].deviation(y, x)) * noise_.stabilisers[c].variance(colours[c](y, x));
      }
      return std::sqrt(variance / solved.size());
    });
  }

  LevelField field_;
  Planes samples_;
  const NoiseModel& noise_;
  const LevelModel& model_;
  double labels_per_unit_ = 1.0 / model_.step;
};

class LevelRestoration : public Restoration {
 public:
  LevelRestoration(const cv::Mat& image, const DenoiseOptions& options)
      : effort_(options.patches),
        noise_(measure_noise(image, options)),
        model_(effort_ == PatchEffort::none ? plain_model(noise_)
               : noise_.noiseless           ? inpainting_model()
                                            : guided_model()) {
    model_.smoothness = smoothness_of(options, model_.smoothness, model_.labels);
    if (options.penalty || options.weight > 0 || options.truncation) model_.rough = false;
  }

  Description describe() const override {
    Description description{
        noise_.found,
        {model_.labels, model_.smoothness, model_.step * noise_.unit, model_.update},
        model_.solve_options,
        static_cast<int>(noise_.spectra.size()),
        {.moments = true}};
    if (!noise_.measured) {
      description.warnings.emplace_back(
          "The image has no 8 × 8 patch in which to measure the noise, so none was removed. Give "
          "its level as sigma.");
    }
    if (noise_.found.sigma > noise_.range.span() && noise_.range.span() > 0) {
      description.warnings.push_back(
          fmt::format("The noise's σ of {:g} exceeds the image's whole range, {:g} to {:g}. Give "
                      "sigma in the image's own units.",
                      noise_.found.sigma, noise_.range.low, noise_.range.high));
    }
    return description;
  }

  std::unique_ptr<TileModel> build(const Planes& samples, const Progress& progress) const override {
    return std::make_unique<LevelTile>(
        model_.field(first_estimate(samples, noise_, effort_, progress), noise_), samples, noise_,
        model_);
  }

 private:
  PatchEffort effort_;
  NoiseModel noise_;
  LevelModel model_;
};

}  // namespace

std::unique_ptr<Restoration> level_restoration(const cv::Mat& image,
                                               const DenoiseOptions& options) {
  return std::make_unique<LevelRestoration>(image, options);
}

}  // namespace normprod::denoising
