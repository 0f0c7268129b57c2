#include "denoise/noise/lone_samples.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace normprod::denoising {
namespace {

/// As shares of the range: how far calm neighbours may differ, and how far beyond them a lone
/// sample lies.
constexpr float calm_spread = 0.3F;
constexpr float margin = 0.15F;

/// What lies between calm neighbours and one end of the range.
struct Side {
  /// Both are distances from that end, as shares of the range.
  void add(float sample, float nearest_neighbour) {
    const float room = nearest_neighbour - margin;
    if (room <= 0) return;
    chances += 1;
    chances_in_a_half += room / 2;
    if (sample < room) ++(sample == 0 ? at_end : sample < room / 2 ? far : near);
  }

  /// A few more chances than there were keep one stray sample from counting for much.
  float extremes() const { return at_end / (chances + 30); }
  float random() const { return std::min(near, far) / (chances_in_a_half + 30); }

  double chances = 0;
  double chances_in_a_half = 0;
  int at_end = 0;
  int far = 0;
  int near = 0;
};

}  // namespace

LoneSamples count_lone_samples(const Observation& seen) {
  // More than the nearest eight, which the inside of a small letter has too.
  cv::Mat1b ring = cv::getStructuringElement(cv::MORPH_CROSS, {5, 5});
  ring({1, 1, 3, 3}) = 1;
  ring(2, 2) = 0;
  const ValueRange range = seen.range;
  const float span = range.span();
  Side below;
  Side above;
  for (const cv::Mat1f& plane : seen.filled) {
    cv::Mat1f least;
    cv::Mat1f most;
    cv::erode(plane, least, ring);
    cv::dilate(plane, most, ring);
    for (int y = 0; y < plane.rows; ++y) {
      for (int x = 0; x < plane.cols; ++x) {
        if (most(y, x) - least(y, x) >= calm_spread * span) continue;
        below.add((plane(y, x) - range.low) / span, (least(y, x) - range.low) / span);
        above.add((range.high - plane(y, x)) / span, (range.high - most(y, x)) / span);
      }
    }
  }
  return {{below.extremes(), above.extremes()}, {below.random(), above.random()}};
}

}  // namespace normprod::denoising
