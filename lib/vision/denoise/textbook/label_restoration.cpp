#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/core.hpp>
#include <optional>
#include <utility>

#include "denoise/restoration.h"
#include "denoise/textbook/labelled_grid.h"

// Binary images and label maps: the labels are the image's own values, a wrong pixel has any other
// value with equal chance, and the smoothness is Potts's.

namespace normprod::denoising {
namespace {

constexpr std::size_t most_values = 64;
constexpr int missing = -1;
constexpr GridOptions most_outputs{.beliefs = true};
/// With fewer lone pixels than this, they are taken to be meant.
constexpr double least_wrong_share = 2e-4;

using Colour = std::array<float, 3>;
/// In order.
using Palette = std::vector<Colour>;

std::optional<Colour> colour_at(const Planes& samples, int y, int x) {
  Colour colour{};
  for (std::size_t c = 0; c < samples.size(); ++c) colour[c] = samples[c](y, x);
  if (std::isnan(colour[0] + colour[1] + colour[2])) return std::nullopt;
  return colour;
}

/// Empty if there are too many, which a photograph shows within its first rows.
Palette palette_of(const cv::Mat& image, const cv::Mat& mask) {
  constexpr int band = 8;
  Palette palette;
  for (int top = 0; top < image.rows; top += band) {
    const Planes samples =
        read_samples(image, mask, {0, top, image.cols, std::min(band, image.rows - top)});
    std::optional<Colour> previous;
    for (int y = 0; y < samples[0].rows; ++y) {
      for (int x = 0; x < image.cols; ++x) {
        const std::optional<Colour> colour = colour_at(samples, y, x);
        if (!colour || colour == std::exchange(previous, colour)) continue;
        const auto place = std::ranges::lower_bound(palette, *colour);
        if (place != palette.end() && *place == *colour) continue;
        if (palette.size() == most_values) return {};
        palette.insert(place, *colour);
      }
    }
  }
  return palette;
}

cv::Mat1s labels_of(const Planes& samples, const Palette& palette) {
  cv::Mat1s labels(samples[0].size());
  tbb::parallel_for(0, labels.rows, [&](int y) {
    for (int x = 0; x < labels.cols; ++x) {
      const std::optional<Colour> colour = colour_at(samples, y, x);
      labels(y, x) =
          colour ? std::ranges::lower_bound(palette, *colour) - palette.begin() : missing;
    }
  });
  return labels;
}

struct Agreement {
  /// The share of pixels unlike their eight neighbours, where those are all alike.
  double wrong_share = 0;
  /// Off the commonest label, most neighbourhoods have a majority. A dark or low-count photograph
  /// has few values too, but no regions of them.
  bool has_regions = false;
};

Agreement agreement_of(const cv::Mat1s& labels, std::size_t values) {
  std::vector<int> modes(values);
  std::vector<int> majorities(values);
  int unanimous = 0;
  int lone = 0;
  std::vector<int> votes(values + 1);
  for (int y = 1; y + 1 < labels.rows; ++y) {
    for (int x = 1; x + 1 < labels.cols; ++x) {
      const std::array around{labels(y - 1, x - 1), labels(y - 1, x),    labels(y - 1, x + 1),
                              labels(y, x - 1),     labels(y, x + 1),    labels(y + 1, x - 1),
                              labels(y + 1, x),     labels(y + 1, x + 1)};
      int mode = missing;
      int most = 0;
      for (const int label : around) {
        if (++votes[label + 1] > most) {
          most = votes[label + 1];
          mode = label;
        }
      }
      for (const int label : around) votes[label + 1] = 0;
      if (mode == missing || labels(y, x) == missing) continue;
      ++modes[mode];
      majorities[mode] += most >= 5;
      unanimous += most == 8;
      lone += most == 8 && labels(y, x) != mode;
    }
  }
  const auto commonest = std::ranges::max_element(modes) - modes.begin();
  const auto others = [&](const std::vector<int>& counts) {
    return std::reduce(counts.begin(), counts.end()) - counts[commonest];
  };
  return {1.0 * lone / std::max(unanimous, 1), others(majorities) > 0.6 * others(modes)};
}

struct LabelModel {
  Palette palette;
  double wrong_share = 0;
  /// Of any label but the one observed.
  float change_cost = 0;
  DenoiseModel described;
  bool with_deviation = false;
};

class LabelTile : public TileModel {
 public:
  LabelTile(const Planes& samples, const LabelModel& model)
      : observed_(labels_of(samples, model.palette)), colours_(samples.size()), model_(model) {}

  SolvedPlane solve(std::size_t /*plane*/, const SolveOptions& options) const override {
    const int labels = static_cast<int>(model_.palette.size());
    GridMrf mrf{.width = observed_.cols,
                .height = observed_.rows,
                .labels = labels,
                .smoothness = model_.described.smoothness};
    auto& costs = mrf.costs.emplace<Buffer<float>>(mrf.pixels() * labels);
    const auto pixel = [&](int y, int x) { return static_cast<std::size_t>(y) * mrf.width + x; };
    tbb::parallel_for(0, mrf.height, [&](int y) {
      for (int x = 0; x < mrf.width; ++x) {
        const int seen = observed_(y, x);
        for (int label = 0; label < labels; ++label) {
          costs[pixel(y, x) * labels + label] =
              seen == missing || seen == label ? 0 : model_.change_cost;
        }
      }
    });

    GridOptions wanted = grid_options_for(observed_.size(), model_.described, most_outputs);
    wanted.beliefs = model_.with_deviation && options.epsilon > 0;
    GridSolution solution = normprod::solve(mrf, options, wanted);
    SolvedPlane solved{.summary = std::move(solution.summary)};
    solved.value =
        plane_of(observed_.size(), [&](int y, int x) { return solution.labeling[pixel(y, x)]; });
    if (wanted.beliefs) {
      solved.deviation = plane_of(observed_.size(), [&](int y, int x) {
        return 1 - solution.beliefs[pixel(y, x) * labels + solution.labeling[pixel(y, x)]];
      });
    }
    return solved;
  }

  Restored finish(const std::vector<SolvedPlane>& solved) const override {
    const cv::Mat1f& labels = solved[0].value;
    return {planes_of(colours_,
                      [&](std::size_t c) {
                        return plane_of(labels.size(), [&](int y, int x) {
                          return model_.palette[static_cast<std::size_t>(labels(y, x))][c];
                        });
                      }),
            solved[0].deviation};
  }

 private:
  cv::Mat1s observed_;
  std::size_t colours_;
  const LabelModel& model_;
};

class LabelRestoration : public Restoration {
 public:
  LabelRestoration(Palette palette, double wrong_share, const DenoiseOptions& options)
      : model_{.palette = std::move(palette),
               .wrong_share = wrong_share,
               .with_deviation = options.deviation} {
    const double share = std::clamp(wrong_share, 1e-6, 0.45);
    model_.change_cost =
        static_cast<float>(std::log((1 - share) * (model_.palette.size() - 1) / share));
    // Below a quarter of that cost, smoothness changes nothing; below a third, only lone pixels;
    // and from a half on, it takes out lines one pixel wide.
    const double ratio = wrong_share < least_wrong_share ? 0.2 : std::min(0.28 + 3 * share, 0.7);
    model_.described = with_options({.kind = DenoiseModel::Kind::labels,
                                     .labels = static_cast<int>(model_.palette.size()),
                                     .smoothness = {Penalty::potts, ratio * model_.change_cost, 1}},
                                    options);
  }

  Description describe() const override {
    return {{.kind = NoiseKind::impulse, .random_impulses = model_.wrong_share},
            model_.described,
            {.relative_gap = 1e-3, .residual = 1e-2, .max_iterations = 100}};
  }

  Bytes bytes_for(cv::Size tile) const override {
    const std::size_t plane = sizeof(float) * tile.width * tile.height;
    return {plane, 8 * plane + grid_bytes(tile, model_.described, most_outputs)};
  }

  std::unique_ptr<TileModel> build(const Planes& samples,
                                   const Progress& /*progress*/) const override {
    return std::make_unique<LabelTile>(samples, model_);
  }

 private:
  LabelModel model_;
};

}  // namespace

std::unique_ptr<Restoration> label_restoration(const cv::Mat& image, const NoiseModel& noise,
                                               const DenoiseOptions& options) {
  if (options.sigma || options.noise.value_or(NoiseKind::impulse) != NoiseKind::impulse)
    return nullptr;
  const bool single_photons = noise.found.kind == NoiseKind::poisson && noise.range.span() == 1;
  Palette palette = palette_of(image, options.mask);
  if (palette.size() < 2 || single_photons) return nullptr;
  const Agreement agreement =
      agreement_of(labels_of(representative_samples(image, options.mask), palette), palette.size());
  if (palette.size() > 2 && !agreement.has_regions && options.penalty != Penalty::potts)
    return nullptr;
  // In a picture that looks clean, lone pixels are full stops, or the like. Only dithering has
  // more of them than chance gives.
  const bool wrong = (!noise.noiseless || noise.found.kind == NoiseKind::impulse) &&
                     agreement.wrong_share < 1 - 1.0 / palette.size();
  return std::make_unique<LabelRestoration>(std::move(palette), wrong ? agreement.wrong_share : 0,
                                            options);
}

}  // namespace normprod::denoising
