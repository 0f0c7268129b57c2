#include "stereo/prepare/diagnosis.h"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

namespace normprod::stereo {
namespace {

/// A view is blank if less than this share of it has detail.
constexpr double least_detailed = 0.12;
constexpr double vertical_lead = 1.03;
/// The shares of the matches that call for a warning: below zero, and outside the range.
constexpr double swapped_share = 0.9;
constexpr double outside_share = 0.02;
/// A scene is flat and far if this share of its matches lie at zero.
constexpr double flat_share = 0.7;

cv::Mat1f detail_of(const View& view) {
  cv::Mat1f detail;
  cv::Laplacian(view.grey, detail, CV_32F);
  return cv::abs(detail);
}

Pyramid transposed(const Pyramid& view) {
  const cv::Size size = view.at(1).size();
  return view.changed({size.height, size.width},
                      [](const cv::Mat& plane, cv::Mat& turned) { cv::transpose(plane, turned); });
}

/// Next to nothing in it stands out from its noise.
bool is_blank(const Pyramid& view) {
  // White noise halves with the size, and a picture's detail does not.
  const cv::Mat1f fine = detail_of(view.at(1));
  const cv::Mat1f coarse = detail_of(view.at(8));
  constexpr double rounding = 16;
  return cv::countNonZero(coarse > 0.6 * cv::mean(fine)[0] + 2 * rounding) <
         least_detailed * coarse.total();
}

/// More of the pair matches along its columns than `share_matched` does along its rows.
bool is_vertical(const Pyramid& left, const Pyramid& right, double share_matched, int scale,
                 MemoryBudget budget) {
  const CoarseMatch turned(transposed(left.from(scale)), transposed(right.from(scale)), 1, budget);
  return turned.share_matched() > std::max(vertical_lead * share_matched, 0.5);
}

}  // namespace

void warn_of_alignment(Pair& pair, const Pyramid& original, const CoarseMatch& coarse,
                       MemoryBudget budget) {
  StereoFindings& findings = pair.findings;
  const cv::Size size = original.at(1).size();
  const double offset = std::abs(findings.vertical_offset);
  const auto looks_vertical = [&] {
    // A vertical pair's background passes for a flat scene whose rows are out of line.
    if (findings.views_match && (offset == 0 || coarse.share_at_zero() < flat_share)) return false;
    const int scale = CoarseMatch::scale_for(size, true);
    const double share = CoarseMatch(pair.left, pair.right, scale, budget).share_matched();
    return is_vertical(pair.left, original, share, scale, budget);
  };
  if (looks_vertical()) {
    findings.views_match = false;
    findings.warnings.emplace_back(
        "The views match along their columns, so one camera stands above the other. Give their "
        "calibration, or turn both images by a quarter.");
  } else if (!findings.views_match && (is_blank(pair.left) || is_blank(pair.right))) {
    findings.warnings.emplace_back(
        "The views are nearly blank, so most of the map is a guess, with a low confidence. More "
        "light or a projected pattern would help.");
  } else if (!findings.views_match) {
    findings.warnings.emplace_back(
        "The views hardly match along their rows: they are not rectified, or not of one scene. "
        "Rectify them, or give their calibration.");
  } else if (offset > std::max(6.0, size.height / 50.0)) {
    findings.warnings.push_back(fmt::format(
        "The views are not rectified: their rows lay up to {:.0f} px apart. That was corrected, "
        "but disparities may be off too. Rectify them, or give their calibration.",
        offset));
  }
}

void warn_of_non_finite(const cv::Mat& image, Side side, StereoFindings& findings) {
  const cv::Mat1b pixels = non_finite_pixels(image);
  const int count = pixels.empty() ? 0 : cv::countNonZero(pixels);
  if (count == 0) return;
  findings.warnings.push_back(
      fmt::format("The {} view is NaN or infinite at {} of its pixels, which {}.",
                  side == left_side ? "left" : "right", count,
                  side == left_side ? "get no disparity" : "cannot be matched"));
}

void warn_of_range(const CoarseMatch& coarse, DisparityRange found, StereoFindings& findings) {
  if (!findings.views_match) return;
  if (coarse.share_negative() > swapped_share) {
    findings.warnings.emplace_back(
        "Nearly all disparities are negative: swap the two images, unless the cameras converge.");
  }
  const double outside = coarse.share_outside(findings.range);
  findings.range_too_small = outside > outside_share;
  if (findings.range_too_small) {
    findings.warnings.push_back(fmt::format(
        "The range of disparities, {} to {}, is too small: {:.0f}% of the scene lies outside it. "
        "Give about {} to {}, or no range at all.",
        findings.range.min, findings.range.max, 100 * outside, found.min, found.max));
  }
}

}  // namespace normprod::stereo
