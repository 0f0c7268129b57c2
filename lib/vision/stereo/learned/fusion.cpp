#include "stereo/learned/fusion.h"

#include "stereo/rows.h"

#include <normprod/vision/stereo.h>

#include <opencv2/imgproc.hpp>

#include <cmath>

namespace normprod::stereo {
namespace {

struct Vote {
  float disparity;
  float sureness;

  float odds() const { return (sureness + 1e-3F) / (1.05F - sureness); }
};

void fuse_pixel(std::span<Forecast> forecasts, int y, int x) {
  std::array<Vote, StereoOptions::max_sizes> room{};
  const std::span votes(room.data(), forecasts.size());
  std::ranges::transform(forecasts, votes.begin(), [=](const Forecast& each) {
    return Vote{each.best(y, x), each.sureness(y, x)};
  });
  const auto support = [&](const Vote& vote) {
    float sum = 0;
    for (const Vote& other : votes)
      sum += other.odds() * std::max(0.0F, 1 - std::abs(other.disparity - vote.disparity) / 3);
    return sum;
  };
  const float centre = std::ranges::max(votes, {}, support).disparity;

  Forecast& result = forecasts.front();
  float odds = 0;
  float moment = 0;
  float sureness = 0;
  float odds_against = 0;
  for (const Vote& vote : votes) {
    if (std::abs(vote.disparity - centre) < Forecast::tolerance) {
      odds += vote.odds();
      moment += vote.odds() * vote.disparity;
      sureness += vote.odds() * vote.sureness;
    } else if (vote.odds() > odds_against) {
      odds_against = vote.odds();
      result.rival(y, x) = vote.disparity;
    }
  }
  result.best(y, x) = moment / odds;
  result.sureness(y, x) = sureness / (odds + odds_against);
  if (odds_against > 0)
    result.handicap(y, x) =
        cv::saturate_cast<std::uint8_t>(Forecast::cost_of_odds * std::log(odds / odds_against));
}

}  // namespace

Forecast resized(const Forecast& forecast, cv::Size size) {
  if (size == forecast.best.size()) return forecast;
  const double zoom = 1.0 * size.width / forecast.best.cols;
  Forecast result(size);
  const auto resize = [&](auto plane, double gain) {
    cv::resize(forecast.*plane, result.*plane, size, 0, 0, cv::INTER_NEAREST_EXACT);
    if (gain != 1) result.*plane *= gain;
  };
  for (const auto plane : {&Forecast::best, &Forecast::rival, &Forecast::width})
    resize(plane, zoom);
  for (const auto plane : {&Forecast::handicap, &Forecast::across, &Forecast::down})
    resize(plane, 1);
  resize(&Forecast::sureness, 1);
  return result;
}

Forecast fused(std::span<Forecast> forecasts) {
  if (forecasts.size() > 1) {
    for_rows(forecasts.front().best.rows, [&](int y) {
      for (int x = 0; x < forecasts.front().best.cols; ++x) fuse_pixel(forecasts, y, x);
    });
  }
  return forecasts.front();
}

}  // namespace normprod::stereo
