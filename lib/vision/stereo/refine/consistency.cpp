#include "stereo/refine/consistency.h"

#include "stereo/prepare/view.h"
#include "stereo/rows.h"

#include <opencv2/calib3d.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace normprod::stereo {
namespace {

/// In pixels: how far the two views' disparities may differ, and how much further for each pixel
/// of stride.
constexpr float agreement = 1;
constexpr float agreement_per_stride = 0.1F;
/// Neighbours at stride 1 that differ by more than this lie on different islands.
constexpr float island_step = 1.5F;
/// What is occluded lies behind its surroundings, so a plane may be only this much nearer.
constexpr float plane_excess = 3;

}  // namespace

cv::Mat1b cross_check(Side side, const Estimate& own, const Estimate& other) {
  const int width = own.disparity.cols;
  const int other_width = other.disparity.cols;
  const int coarser = log2_of(other.stride / own.stride);
  const float tolerance = agreement + agreement_per_stride * other.stride;
  const float ratio = static_cast<float>(own.stride) / other.stride;
  const float towards = static_cast<float>(side) / other.stride;
  const float back = static_cast<float>(-side) / own.stride;
  cv::Mat1b status(own.disparity.size());
  for_rows(status.rows, [&](int y) {
    const float* disparity = own.disparity[y];
    const float* theirs = other.disparity[y >> coarser];
    std::uint8_t* row = status[y];
    std::fill_n(row, width, occluded);
    for (int x = 0; x < other_width; ++x) {
      const int lands = (x << coarser) + cvRound(back * theirs[x]);
      const int end = std::min(lands + (1 << coarser), width);
      for (int at = std::max(lands, 0); at < end; ++at) row[at] = mismatched;
    }
    for (int x = 0; x < width; ++x) {
      const int match = cvFloor((x + 0.5F) * ratio + towards * disparity[x]);
      if (match < 0 || match >= other_width) continue;
      row[x] = std::abs(theirs[match] - disparity[x]) <= tolerance ? std::uint8_t{matched} : row[x];
    }
  });
  return status;
}

void reject_islands(Estimate& estimate, int nodes) {
  static constexpr std::int16_t rejected = std::numeric_limits<std::int16_t>::min();
  static constexpr int steps = 2;
  if (nodes == 0) return;
  cv::Mat1s quantised;
  estimate.disparity.convertTo(quantised, CV_16S, steps);
  quantised.setTo(rejected, estimate.status);
  cv::filterSpeckles(quantised, rejected, nodes, steps * island_step * std::sqrt(estimate.stride));
  estimate.status.setTo(mismatched, (quantised == rejected) & (estimate.status == matched));
}

void fill_unmatched(Side side, DisparityRange range, Estimate& estimate) {
  static constexpr float none = std::numeric_limits<float>::infinity();
  const int width = estimate.disparity.cols;
  for_rows(estimate.disparity.rows, [&](int y) {
    float* disparity = estimate.disparity[y];
    const std::uint8_t* status = estimate.status[y];
    const float* plane = estimate.plane.empty() ? nullptr : estimate.plane[y];
    for (int first = 0; first < width; ++first) {
      if (status[first] == matched) continue;
      const int end = static_cast<int>(std::find(status + first, status + width, matched) - status);
      const float before = first > 0 ? disparity[first - 1] : none;
      const float after = end < width ? disparity[end] : none;
      const float background = std::min(before, after);
      const bool at_border = side == left_side ? first == 0 : end == width;
      for (int x = first; x < end; ++x) {
        const bool planar =
            plane != nullptr && !std::isnan(plane[x]) &&
            (at_border || status[x] == mismatched || plane[x] <= background + plane_excess);
        if (planar) {
          disparity[x] = range.clamp(plane[x]);
        } else if (background != none) {
          disparity[x] = background;
        }
      }
      first = end;
    }
  });
}

}  // namespace normprod::stereo
