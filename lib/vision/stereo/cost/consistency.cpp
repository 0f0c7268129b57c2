#include "stereo/cost/consistency.h"

#include <opencv2/calib3d.hpp>

#include <cmath>
#include <limits>

namespace normprod::stereo {
namespace {

/// In pixels: how far the two views' disparities may differ, and how much further for each pixel
/// of stride.
constexpr float tolerance = 1;
constexpr float tolerance_per_stride = 0.1F;
/// Neighbours at stride 1 that differ by more than this lie on different islands.
constexpr float island_step = 1.5F;

}  // namespace

cv::Mat1b agreement(Side side, const BothViews<cv::Mat1f>& disparities, int stride,
                    int largest_island, const cv::Mat& eligible) {
  constexpr std::int16_t rejected = std::numeric_limits<std::int16_t>::min();
  constexpr int steps = 2;
  const float towards = static_cast<float>(side) / stride;
  cv::Mat1s agreed(disparities[side].size());
  for (int y = 0; y < agreed.rows; ++y) {
    const float* own = disparities[side][y];
    const float* theirs = disparities[opposite(side)][y];
    for (int x = 0; x < agreed.cols; ++x) {
      const int match = cvFloor(x + 0.5F + towards * own[x]);
      const bool agrees =
          match >= 0 && match < agreed.cols &&
          std::abs(theirs[match] - own[x]) <= tolerance + tolerance_per_stride * stride;
      agreed(y, x) = agrees ? cv::saturate_cast<std::int16_t>(steps * own[x]) : rejected;
    }
  }
  if (!eligible.empty()) agreed.setTo(rejected, eligible == 0);
  cv::filterSpeckles(agreed, rejected, largest_island, steps * island_step * std::sqrt(stride));
  return agreed != rejected;
}

}  // namespace normprod::stereo
