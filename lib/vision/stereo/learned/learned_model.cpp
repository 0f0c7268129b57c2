#include "stereo/learned/learned_model.h"

#include "stereo/rows.h"

#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/learned/learned_model.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace normprod::stereo::HWY_NAMESPACE {
namespace {

/// What a pixel pays for lying its errors' median away, and the most that it pays for each label.
constexpr float cost_of_width = 6;
constexpr float steepest = 100;

/// Of one row, a label at a time, so that the compiler's vectors run along the row.
void fill_costs(const Forecast& forecast, int y, DisparityRange range, int labels,
                std::int32_t* __restrict offsets, std::uint8_t* __restrict costs) {
  const int width = forecast.best.cols;
  const float* widths = forecast.width[y];
  const float* bests = forecast.best[y];
  const float* rivals = forecast.rival[y];
  const std::uint8_t* handicaps = forecast.handicap[y];
  const auto spread = static_cast<float>(labels - 1);
  for (int x = 0; x < width; ++x) {
    const float middle =
        std::abs(bests[x] - rivals[x]) < spread - 1 ? (bests[x] + rivals[x]) / 2 : bests[x];
    const auto first = static_cast<int>(std::nearbyint(-middle - spread / 2));
    offsets[x] = std::max(std::min(first, 1 - range.min - labels), -range.max);
  }
  std::vector<std::uint8_t> row(width);
  std::uint8_t* __restrict of_label = row.data();
  for (int label = 0; label < labels; ++label) {
    for (int x = 0; x < width; ++x) {
      // The nearest whole disparity in the range costs nothing.
      const auto distance = [own = static_cast<float>(-offsets[x] - label), range](float to) {
        return std::abs(own - to) - std::abs(range.clamp(std::nearbyint(to)) - to);
      };
      const float steepness = std::min(cost_of_width / widths[x], steepest);
      const float cost =
          std::min(steepness * distance(bests[x]), steepness * distance(rivals[x]) + handicaps[x]);
      of_label[x] =
          static_cast<std::uint8_t>(static_cast<int>(std::nearbyint(std::min(cost, 254.0F))));
    }
    for (int x = 0; x < width; ++x) costs[x * labels + label] = of_label[x];
  }
}

}  // namespace
}  // namespace normprod::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::stereo {

HWY_EXPORT(fill_costs);

namespace {

/// Under a half, so that the map rounds to the labeling.
constexpr float most_fraction = 0.499;

/// That a pixel's best disparity lies within `tolerance` of the truth.
float probability(float sureness, float width, float tolerance) {
  // Sureness alone is too high on wide blank parts, and too low on texture. The width tells which.
  constexpr float usual_width = 0.4;
  const float weighed = sureness * std::clamp(usual_width / width, 0.5F, 2.0F);
  // Errors are about log-logistic, with odds that grow as their square.
  const auto share_within = [=](float reach) { return 1 / (1 + width * width / (reach * reach)); };
  return weighed / (weighed + 1 - sureness) * share_within(tolerance) /
         share_within(Forecast::tolerance);
}

}  // namespace

LearnedModel::LearnedModel(Forecast forecast, DisparityRange range, int window,
                           const Smoothness& smoothness, bool follow_edges)
    : forecast_(std::move(forecast)),
      range_(range),
      labels_(std::min(window, range.count())),
      smoothness_(smoothness),
      follow_edges_(follow_edges) {}

GridProblem LearnedModel::shape() const {
  return {forecast_.best.cols, forecast_.best.rows, labels_, {}, smoothness_};
}

GridMrf LearnedModel::of_rows(cv::Range rows) const {
  const std::size_t width = forecast_.best.cols;
  GridMrf model{forecast_.best.cols, rows.size(), labels_, {}, smoothness_};
  Buffer<std::uint8_t> costs(model.pixels() * labels_);
  model.offsets.resize(model.pixels());
  for_rows(rows.size(), [&](int y) {
    HWY_DYNAMIC_DISPATCH(fill_costs)
    (forecast_, rows.start + y, range_, labels_, &model.offsets[y * width],
     &costs[y * width * labels_]);
  });
  model.costs = std::move(costs);
  if (!follow_edges_) return model;
  Buffer<std::uint8_t> weights(2 * model.pixels());
  std::copy_n(forecast_.across[rows.start], model.pixels(), weights.data());
  std::copy_n(forecast_.down[rows.start], model.pixels(), &weights[model.pixels()]);
  model.edge_weights = std::move(weights);
  return model;
}

cv::Mat1f LearnedModel::disparities(const GridMrf& model, const GridSolution& solution,
                                    int first_row) const {
  cv::Mat1f disparity(model.height, model.width);
  for_rows(model.height, [&](int y) {
    const std::int32_t* labels = &solution.labeling[static_cast<std::size_t>(y) * model.width];
    const float* bests = forecast_.best[first_row + y];
    const float* rivals = forecast_.rival[first_row + y];
    float* out = disparity[y];
    for (int x = 0, width = model.width; x < width; ++x) {
      const auto whole = static_cast<float>(-labels[x]);
      const float to_best = bests[x] - whole;
      const float to_rival = rivals[x] - whole;
      const bool took_rival = std::abs(to_rival) + 0.5F < std::abs(to_best);
      out[x] = whole +
               std::min(std::max(took_rival ? to_rival : to_best, -most_fraction), most_fraction);
    }
  });
  return disparity;
}

cv::Mat1f LearnedModel::confidence(const cv::Mat1f& disparity, const cv::Mat1f& /*margin*/,
                                   float tolerance) const {
  cv::Mat1f sure(disparity.size());
  for_rows(sure.rows, [&](int y) {
    for (int x = 0; x < sure.cols; ++x) {
      const float of_best = probability(forecast_.sureness(y, x), forecast_.width(y, x), tolerance);
      const bool moved = std::abs(disparity(y, x) - forecast_.best(y, x)) > Forecast::tolerance;
      sure(y, x) = moved ? std::min(of_best, 1 - of_best) : of_best;
    }
  });
  return sure;
}

}  // namespace normprod::stereo
#endif
