#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "denoise/restoration.h"
#include "denoise/textbook/labelled_grid.h"
#include "denoise/textbook/level_field.h"

namespace normprod::denoising {
namespace {

constexpr GridOptions most_outputs{.moments = true};

struct LevelModel {
  DenoiseModel described;
  /// Between two labels, in stabilised units.
  float step;
  Stabiliser stabiliser;
  bool with_deviation;
};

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
  LevelTile(const Planes& samples, const NoiseModel& noise, const LevelModel& model)
      : field_(level_field(noise.observe(samples), noise, model.stabiliser)), model_(model) {
    if (noise.noiseless) samples_ = samples;
  }

  SolvedPlane solve(std::size_t plane, const SolveOptions& options) const override {
    const GridMrf mrf = grid_model(plane);
    const cv::Size size(mrf.width, mrf.height);
    GridOptions wanted = grid_options_for(size, model_.described, most_outputs);
    wanted.moments = options.epsilon > 0;
    wanted.margin = model_.with_deviation && options.epsilon == 0;
    GridSolution solution = normprod::solve(mrf, options, wanted);

    SolvedPlane solved{.summary = std::move(solution.summary)};
    solved.value = plane_of(size, [&](int y, int x) {
      const std::size_t pixel = static_cast<std::size_t>(y) * size.width + x;
      const double label = wanted.moments ? solution.mean[pixel] : solution.labeling[pixel];
      return (label - mrf.offsets[pixel] + first_label(plane, y, x)) * model_.step;
    });
    if (!model_.with_deviation) return solved;
    solved.deviation = plane_of(size, [&](int y, int x) {
      const std::size_t pixel = static_cast<std::size_t>(y) * size.width + x;
      // A normal distribution with a deviation of s labels has a margin of about 2 / s².
      const float labels =
          wanted.moments ? solution.deviation[pixel] : std::sqrt(2 / solution.margin[pixel]);
      return std::min<float>(labels, model_.described.labels) * model_.step;
    });
    return solved;
  }

  Restored finish(const std::vector<SolvedPlane>& solved) const override {
    Planes planes = field_.centre;
    for (std::size_t c = 0; c < solved.size(); ++c) planes[c] = solved[c].value;
    if (field_.opponent) planes = from_opponent(planes);
    Restored restored{planes_of(planes.size(), [&](std::size_t c) {
      cv::Mat1f colour = model_.stabiliser.unbiased_inverse(planes[c]);
      if (!samples_.empty()) samples_[c].copyTo(colour, field_.precision[c] >= LevelField::exact);
      return colour;
    })};
    if (!solved[0].deviation.empty()) restored.deviation = deviation(solved, restored.colours);
    return restored;
  }

 private:
  /// A pixel's value in `planes`, counted in labels.
  double in_labels(const Planes& planes, std::size_t plane, int y, int x) const {
    return planes[plane](y, x) * labels_per_unit_;
  }

  int first_label(std::size_t plane, int y, int x) const {
    return cvRound(in_labels(field_.centre, plane, y, x) - (model_.described.labels - 1) / 2.0);
  }

  GridMrf grid_model(std::size_t plane) const {
    const cv::Size size = field_.centre[plane].size();
    const int labels = model_.described.labels;
    GridMrf mrf{.width = size.width,
                .height = size.height,
                .labels = labels,
                .smoothness = model_.described.smoothness};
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
            square(solved[c].deviation(y, x)) * model_.stabiliser.variance(colours[c](y, x));
      }
      return std::sqrt(variance / solved.size());
    });
  }

  LevelField field_;
  Planes samples_;
  const LevelModel& model_;
  double labels_per_unit_ = 1.0 / model_.step;
};

LevelModel level_model(const NoiseModel& noise, const DenoiseOptions& options) {
  const float step = noise.noiseless ? 0.25F : 0.125F;
  const DenoiseModel usual{.kind = DenoiseModel::Kind::textbook,
                           .labels = noise.noiseless ? 24 : 32,
                           .smoothness = {Penalty::linear, noise.noiseless ? 0.1 : 0.103},
                           .label_step = step * noise.unit};
  return {with_options(usual, options), step, noise.stabiliser(), options.deviation};
}

class LevelRestoration : public Restoration {
 public:
  LevelRestoration(int colours, const NoiseModel& noise, const DenoiseOptions& options)
      : colours_(colours), noise_(noise), model_(level_model(noise, options)) {}

  Description describe() const override {
    return {noise_.found,
            model_.described,
            {.relative_gap = 0.005, .residual = 1e-2, .max_iterations = 100},
            colours_};
  }

  Bytes bytes_for(cv::Size tile) const override {
    const std::size_t plane = sizeof(float) * tile.width * tile.height;
    return {(4 * colours_ + 2) * plane,
            8 * plane * colours_ + grid_bytes(tile, model_.described, most_outputs)};
  }

  std::unique_ptr<TileModel> build(const Planes& samples,
                                   const Progress& /*progress*/) const override {
    return std::make_unique<LevelTile>(samples, noise_, model_);
  }

 private:
  int colours_;
  const NoiseModel& noise_;
  LevelModel model_;
};

}  // namespace

std::unique_ptr<Restoration> level_restoration(int colours, const NoiseModel& noise,
                                               const DenoiseOptions& options) {
  return std::make_unique<LevelRestoration>(colours, noise, options);
}

}  // namespace normprod::denoising
