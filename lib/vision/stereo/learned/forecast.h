#pragma once

#include "network/feature_map.h"
#include "stereo/learned/candidates.h"

namespace normprod::stereo {

/// What the pixel network expects of each pixel.
struct Forecast {
  /// In pixels: how far off a disparity may be, and count as right.
  static constexpr float tolerance = 2;
  /// With those of half the size, and so on.
  static constexpr std::size_t bytes_per_pixel = 24;
  /// What a unit of log-odds costs.
  static constexpr float cost_of_odds = 4;

  explicit Forecast(cv::Size size)
      : best(size),
        rival(size),
        handicap(size),
        width(size),
        sureness(size),
        across(size),
        down(size) {}

  /// From `planes()`, whose numbers it shares.
  explicit Forecast(const std::vector<cv::Mat>& all)
      : best(all.at(0)),
        rival(all.at(1)),
        handicap(all.at(2)),
        width(all.at(3)),
        sureness(all.at(4)),
        across(all.at(5)),
        down(all.at(6)) {}

  std::vector<cv::Mat> planes() const {
    return {best, rival, handicap, width, sureness, across, down};
  }

  /// The likeliest disparity, the likeliest that is clearly another, and what that costs.
  cv::Mat1f best;
  cv::Mat1f rival;
  cv::Mat1b handicap;
  /// The median of the best one's errors.
  cv::Mat1f width;
  /// The probability that it lies within the tolerance of the truth.
  cv::Mat1f sureness;
  /// The weights of the edges to the right and downwards.
  cv::Mat1b across;
  cv::Mat1b down;

  /// Fills these rows from the outputs for a strip that begins at row `top`.
  void read(const network::FeatureMap& outputs, const Buffer<Candidates>& candidates, int top,
            cv::Range rows);

  /// As the modes of so many nodes, in views of twice the size.
  Buffer<Modes> doubled(cv::Size nodes) const;
};

}  // namespace normprod::stereo
