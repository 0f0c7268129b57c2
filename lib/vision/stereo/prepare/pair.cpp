#include "stereo/prepare/pair.h"

#include "stereo/prepare/alignment.h"
#include "stereo/prepare/coarse_match.h"
#include "stereo/prepare/diagnosis.h"
#include "stereo/sides.h"

#include <fmt/core.h>
#include <normprod/core/require.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace normprod::stereo {
namespace {

constexpr int landmark_count = 300;
/// With fewer landmarks in agreement, nothing is concluded from them.
constexpr int least_support = 30;
/// In pixels. A smaller offset costs less than resampling does.
constexpr float least_offset = 0.15F;

/// A repeating pattern matches at a wrong offset too, but leaves more of the scene unmatched.
constexpr double convincing_share = 0.7;
/// Chance alone must not move a pair that is in line, so another offset must match this much more.
constexpr double lead_to_move = 1.1;
/// A frame keeps its sequence's offset if this much still matches, of what did when that was
/// measured.
constexpr double still_aligned = 0.9;

/// In rows of the small views. A coarse match alone bridges less than one.
constexpr int widest_search = 6;

/// The whole number of small rows by which the right view is best raised.
int search_rows(const Pair& pair, int scale, MemoryBudget budget) {
  const View& small = pair.right.at(scale);
  const Pyramid left = pair.left.from(scale);
  int best = 0;
  double most = 0;
  for (int rows = -widest_search; rows <= widest_search; ++rows) {
    const Pyramid right(small.size(), [&](View& moved) {
      VerticalOffset(small.size(), rows).correct(small, moved);
    });
    const double share =
        CoarseMatch(left, right, 1, budget).share_matched() * (rows == 0 ? lead_to_move : 1);
    if (share <= most) continue;
    most = share;
    best = rows;
  }
  return best;
}

void move_right_view(Pair& pair, const Pyramid& original, const VerticalOffset& offset) {
  const View& view = original.at(1);
  pair.right = Pyramid(view.size(), [&](View& moved) { offset.correct(view, moved); });
  pair.findings.vertical_offset = offset.extreme();
}

/// Brings the right view into line by `total`, which starts at 0, and returns the last coarse
/// match. A large offset spoils the match that measures it, so that takes several rounds.
CoarseMatch align(Pair& pair, VerticalOffset& total, const StereoOptions& options,
                  MemoryBudget budget) {
  const Pyramid original = pair.right;
  const cv::Size size = original.at(1).size();
  const int scale = CoarseMatch::scale_for(size, false);
  const bool testable = std::min(size.width, size.height) >= std::max(64, 16 * scale);
  const auto correct = [&](const VerticalOffset& rest) {
    move_right_view(pair, original, total += rest);
  };
  for (int round = 1;; ++round) {
    CoarseMatch coarse(pair.left, pair.right, scale, budget);
    const std::vector<Match> landmarks = coarse.landmarks(landmark_count);
    const auto rest = VerticalOffset::measure(pair.left, pair.right, scale, landmarks);
    const bool few_agree = rest.support() < std::max<int>(least_support, landmarks.size() / 6);
    const bool doubtful =
        few_agree || (!options.max_disparity && coarse.share_matched() < convincing_share);
    if (round == 1 && options.align && testable && doubtful) {
      if (const int rows = search_rows(pair, scale, budget); rows != 0) {
        correct(VerticalOffset(size, rows * scale));
        continue;
      }
    }
    const bool corrects =
        options.align && rest.support() >= least_support && std::abs(rest.extreme()) > least_offset;
    if (corrects) correct(rest);
    const bool settled = std::abs(rest.extreme()) < std::max(1.0, scale / 6.0);
    if (corrects && !settled && round < 5) continue;

    pair.findings.views_match = !testable || (!few_agree && settled);
    if (pair.findings.views_match || total.extreme() == 0) return coarse;
    // Too little bears the offset out, and a wrong one would spoil what does match.
    total = VerticalOffset(size);
    pair.right = original;
    pair.findings.vertical_offset = 0;
    return {pair.left, pair.right, scale, budget};
  }
}

/// Aligns the pair as the sequence says, or else by measuring. Returns the match that shows its
/// range.
CoarseMatch align_in(StereoSequence& sequence, Pair& pair, const StereoOptions& options,
                     MemoryBudget budget) {
  const cv::Size size = pair.left.at(1).size();
  const int scale = CoarseMatch::scale_for(size, !options.max_disparity);
  if (options.align && sequence.frames_to_keep_offset > 0) {
    --sequence.frames_to_keep_offset;
    Pair kept = pair;
    const VerticalOffset offset(size, sequence.vertical_offset);
    if (offset.extreme() != 0) move_right_view(kept, pair.right, offset);
    CoarseMatch coarse(kept.left, kept.right, scale, budget);
    if (coarse.share_matched() >= still_aligned * sequence.share_matched) {
      pair = std::move(kept);
      return coarse;
    }
  }

  VerticalOffset offset(size);
  const Pyramid original = pair.right;
  CoarseMatch coarse = align(pair, offset, options, budget);
  warn_of_alignment(pair, original, coarse, budget);
  if (!options.max_disparity) coarse = CoarseMatch(pair.left, pair.right, scale, budget);
  if (options.align && pair.findings.views_match) {
    sequence.vertical_offset = offset.coefficients();
    sequence.share_matched = coarse.share_matched();
    sequence.frames_to_keep_offset = StereoSequence::memory;
  }
  return coarse;
}

/// Holds what this frame and the latest others showed.
std::optional<DisparityRange> range_in(StereoSequence& sequence, std::optional<DisparityRange> own,
                                       bool views_match) {
  std::vector<DisparityRange>& ranges = sequence.ranges;
  if (own && views_match) ranges.push_back(*own);
  if (ranges.size() > StereoSequence::memory) ranges.erase(ranges.begin());
  if (ranges.empty()) return own;
  return DisparityRange{std::ranges::min(ranges, {}, &DisparityRange::min).min,
                        std::ranges::max(ranges, {}, &DisparityRange::max).max};
}

void choose_range(std::optional<DisparityRange> seen, const StereoOptions& options, int width,
                  StereoFindings& findings) {
  DisparityRange range{options.min_disparity.value_or(0), options.max_disparity.value_or(0)};
  if (!options.max_disparity) {
    const DisparityRange found = seen.value_or(DisparityRange{0, width / 4});
    // A blank wall or sky may lie behind all that matched, as far as infinity.
    range.min = options.min_disparity.value_or(std::min(found.min, 0));
    range.max = std::max(found.max, range.min);
  }
  if (range.min >= width || range.max <= -width) {
    throw std::invalid_argument(fmt::format(
        "the range of disparities, {} to {}, lies outside images that are {} pixels wide",
        range.min, range.max, width));
  }
  const DisparityRange asked = range;
  range = {std::max(range.min, 1 - width), std::min(range.max, width - 1)};
  if (range != asked && (options.min_disparity || options.max_disparity)) {
    findings.warnings.push_back(fmt::format(
        "The range of disparities, {} to {}, was cut to the images' width of {} px: {} to {}.",
        asked.min, asked.max, width, range.min, range.max));
  }
  if (range.count() > GridMrf::max_labels) {
    throw std::invalid_argument(fmt::format(
        "the range of disparities, {} to {}, has more than {} values; give a narrower one",
        range.min, range.max, GridMrf::max_labels));
  }
  findings.range = range;
}

}  // namespace

Pair inspect_pair(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options,
                  MemoryBudget budget) {
  StereoSequence alone;
  StereoSequence& sequence = options.sequence != nullptr ? *options.sequence : alone;
  require(sequence.width == 0 || left.size() == cv::Size(sequence.width, sequence.height),
          "this frame is {} × {}, but those of its sequence are {} × {}", left.cols, left.rows,
          sequence.width, sequence.height);
  sequence.width = left.cols;
  sequence.height = left.rows;

  Pair pair;
  tbb::parallel_invoke([&] { pair.left = pyramid_of(left); },
                       [&] { pair.right = pyramid_of(right); });
  warn_of_non_finite(left, left_side, pair.findings);
  warn_of_non_finite(right, right_side, pair.findings);
  const CoarseMatch coarse = align_in(sequence, pair, options, budget);
  const std::optional<DisparityRange> seen = coarse.range();
  choose_range(range_in(sequence, seen, pair.findings.views_match), options, left.cols,
               pair.findings);
  if (seen) warn_of_range(coarse, *seen, pair.findings);
  return pair;
}

}  // namespace normprod::stereo
