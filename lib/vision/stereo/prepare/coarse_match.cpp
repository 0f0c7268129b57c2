#include "stereo/prepare/coarse_match.h"

#include "stereo/cost/consistency.h"
#include "stereo/cost/textbook_model.h"

#include <opencv2/imgproc.hpp>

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
/// In the grey's steps, between the columns on either side of a node's pixels.
constexpr double least_detail = 64;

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
  const auto match = [&](Side side) {
    const TextbookModel model({side, small[side], small[opposite(side)], range, stride},
                              {.truncation = 2}, true);
    return solve_in_bands(model, {.max_iterations = 1},
                          {.margin = side == left_side, .polish = false, .update = Update::one_way},
                          budget);
  };
  const StereoSolution solution = match(left_side);
  disparity_ = solution.disparity;
  trusted_ = agreement(left_side, {disparity_, match(right_side).disparity}, stride, largest_island,
                       solution.margin >= least_margin);
}

std::optional<DisparityRange> CoarseMatch::range() const {
  // Noise in a blank sky can match by chance. Negative disparities are rare, so they need detail.
  cv::Mat1s detail;
  cv::Sobel(grey_, detail, CV_16S, 1, 0, 1);
  cv::resize(cv::abs(detail), detail, trusted_.size(), 0, 0, cv::INTER_AREA);
  const cv::Mat1b telling = trusted_ & ((disparity_ >= 0) | (detail > least_detail));
  if (cv::countNonZero(telling) == 0) return std::nullopt;
  double least = 0;
  double most = 0;
  cv::minMaxLoc(disparity_, &least, &most, nullptr, nullptr, telling);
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

double CoarseMatch::share_at_zero() const {
  return 1.0 * count(cv::abs(disparity_) <= 0.5) / std::max(1, count(trusted_));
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
