#include "stereo/prepare/coarse_match.h"

#include "stereo/refine/consistency.h"

#include <cmath>

namespace normprod::stereo {
namespace {

constexpr int stride = 2;
/// Pixels × disparities of the small views.
constexpr double thorough_cells = 10e6;
constexpr double quick_cells = 0.6e6;
/// A match is trusted if it beats its rivals by this much, and lies among more than so many nodes.
constexpr float least_margin = 10;
constexpr int largest_island = 6;
/// As a share of the range that was seen.
constexpr double range_margin = 0.08;

}  // namespace

int CoarseMatch::scale_for(cv::Size size, bool thorough) {
  const auto cells = [&](int scale) {
    return static_cast<double>(strided(size, scale).area()) * strided(size, scale).width;
  };
  int scale = 1;
  while (cells(scale) > (thorough ? thorough_cells : quick_cells)) scale *= 2;
  return scale;
}

CoarseMatch::CoarseMatch(const Pyramid& left, const Pyramid& right, int scale, MemoryBudget budget)
    : scale_(scale), grey_(left.at(scale).grey) {
  const BothViews<Pyramid> small{left.from(scale), right.from(scale)};
  const DisparityRange range{-grey_.cols / 2, grey_.cols / 2};
  const ModelShape shape{.smoothness = {.truncation = 2}, .labels = range.count()};
  const auto match = [&](Side side) {
    const Estimate none;
    return solve_in_bands({side, small[side], small[opposite(side)], range, stride, none, none},
                          shape, {.max_iterations = 1},
                          {.margin = side == left_side, .polish = false, .update = Update::one_way},
                          budget, {});
  };
  const StereoSolution solution = match(left_side);
  BothViews<Estimate> seen{{stride, solution.disparity}, {stride, match(right_side).disparity}};
  seen.left.status = cross_check(left_side, seen.left, seen.right);
  seen.left.status.setTo(mismatched, solution.margin < least_margin);
  reject_islands(seen.left, largest_island);
  disparity_ = seen.left.disparity;
  trusted_ = seen.left.status == matched;
}

std::optional<DisparityRange> CoarseMatch::range() const {
  if (cv::countNonZero(trusted_) == 0) return std::nullopt;
  double least = 0;
  double most = 0;
  cv::minMaxLoc(disparity_, &least, &most, nullptr, nullptr, trusted_);
  const double margin = 1 + range_margin * (most - least);
  return DisparityRange{cvFloor(scale_ * (least - margin)), cvCeil(scale_ * (most + margin))};
}

double CoarseMatch::share_outside(DisparityRange range) const {
  const cv::Mat outside =
      (disparity_ < 1.0 * range.min / scale_ - 1) | (disparity_ > 1.0 * range.max / scale_ + 1);
  return 1.0 * count(outside) / std::max(1, count(trusted_));
}

double CoarseMatch::share_negative() const {
  const int negative = count(disparity_ < -0.5);
  // A scene that is mostly at infinity says nothing.
  if (negative < count(trusted_) / 4) return 0;
  return 1.0 * negative / std::max(1, negative + count(disparity_ > 0.5));
}

std::vector<Match> CoarseMatch::landmarks(int count) const {
  const int cell = std::max(2, cvRound(std::sqrt(1.0 * grey_.total() / count)));
  std::vector<Match> found;
  for (int top = 1; top + cell < grey_.rows; top += cell) {
    for (int left = 1; left + cell < grey_.cols; left += cell) {
      int most_detail = 0;
      cv::Point best;
      for (int y = top; y < top + cell; ++y) {
        for (int x = left; x < left + cell; ++x) {
          const int detail =
              trusted_(y / stride, x / stride) ? std::abs(grey_(y + 1, x) - grey_(y - 1, x)) : 0;
          if (detail <= most_detail) continue;
          most_detail = detail;
          best = {x, y};
        }
      }
      if (most_detail == 0) continue;
      const cv::Point2f centre(0.5F, 0.5F);
      found.push_back({(cv::Point2f(best) + centre) * scale_ - centre,
                       disparity_(best.y / stride, best.x / stride) * scale_});
    }
  }
  return found;
}

}  // namespace normprod::stereo
