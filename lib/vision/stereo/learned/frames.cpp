#include "stereo/learned/frames.h"

#include "stereo/rows.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace normprod::stereo {
namespace {

/// In the grey's steps: the least and the most that a node's pixels must change by, on average.
constexpr float least_change = 16;
constexpr float most_change = 160;
/// If more of a view has changed, the camera has moved, and blank parts only seem still.
constexpr double most_moving = 0.5;
/// Within a pixel, a still pixel follows each frame by this share. Further off, it takes a forecast
/// this sure to move it.
constexpr float following = 0.25;
constexpr float convincing = 0.8;
/// In rows: how far a change bears on the forecast, and how much further the networks then look.
constexpr int reach = 16;
constexpr int context = 48;

/// Not zero at the nodes around which a view differs by more than noise does.
cv::Mat1b changed_nodes(const cv::Mat1s& grey, const cv::Mat1s& before) {
  cv::Mat differences;
  cv::absdiff(grey, before, differences);
  cv::Mat1s change;
  cv::resize(differences, change, {}, 1.0 / node_side, 1.0 / node_side, cv::INTER_AREA);
  std::vector<std::int16_t> sorted(change[0], change[0] + change.total());
  const auto median = sorted.begin() + std::ssize(sorted) / 2;
  std::ranges::nth_element(sorted, median);
  cv::Mat1b changed;
  cv::dilate(change > std::min(2.2F * *median + least_change, most_change), changed, {});
  if (cv::countNonZero(changed) > most_moving * changed.total()) changed = 255;
  return changed;
}

/// `fresh` begins at row `top`.
void lean_on(const Forecast& earlier, const BothViews<cv::Mat1b>& changed, int top,
             Forecast& fresh) {
  for_rows(fresh.best.rows, [&](int y) {
    const auto has_changed = [row = std::min((top + y) / node_side, changed.left.rows - 1)](
                                 const cv::Mat1b& nodes, int x) {
      return nodes(row, std::clamp(x / node_side, 0, nodes.cols - 1)) != 0;
    };
    const float* before = earlier.best[top + y];
    float* best = fresh.best[y];
    float* sureness = fresh.sureness[y];
    for (int x = 0, width = fresh.best.cols; x < width; ++x) {
      if (has_changed(changed.left, x) || has_changed(changed.right, x - cvRound(before[x])))
        continue;
      const float step = best[x] - before[x];
      if (std::abs(step) <= 1) {
        best[x] = before[x] + following * step;
      } else if (sureness[x] < convincing) {
        fresh.rival(y, x) = std::exchange(best[x], before[x]);
        if (std::abs(step) > Forecast::tolerance)
          sureness[x] = std::min(sureness[x], 1 - sureness[x]);
      }
    }
  });
}

/// A copy, as a matcher or a copy of the sequence may still read `whole`.
cv::Mat with_rows(const cv::Mat& whole, cv::Range rows, const cv::Mat& part) {
  if (rows.size() == whole.rows) return part;
  cv::Mat copy = whole.clone();
  part.copyTo(copy.rowRange(rows));
  return copy;
}

}  // namespace

std::optional<Forecast> forecast_frame(const Pyramid& left, const Pyramid& right, const Plan& plan,
                                       StereoSequence& sequence, const Progress& progress) {
  const cv::Size size = left.at(1).size();
  const std::vector greys{left.at(1).grey.clone(), right.at(1).grey.clone()};
  if (sequence.views.empty() || sequence.views[0].size() != size ||
      std::min(size.width, size.height) < node_side) {
    std::optional<Forecast> first = run_networks(left, right, plan, progress);
    if (first) {
      sequence.views.assign(greys.begin(), greys.end());
      sequence.forecast = first->planes();
    }
    return first;
  }

  BothViews<cv::Mat1b> changed;
  for_both_sides([&](Side side) {
    changed[side] = changed_nodes(greys[side == right_side], sequence.views[side == right_side]);
  });
  const cv::Rect box = cv::boundingRect(changed.left | changed.right);
  if (box.empty()) return Forecast(sequence.forecast);
  const auto around = [&](int margin) {
    const int top = std::max(box.y * node_side - margin, 0);
    return cv::Range(top - top % Strip::side_multiple,
                     std::min(box.br().y * node_side + margin, size.height));
  };
  const cv::Range core = around(reach);
  const cv::Range area = around(reach + context);
  std::optional<Forecast> fresh = run_networks(left.rows(area), right.rows(area), plan, progress);
  if (!fresh) return std::nullopt;
  if (cv::countNonZero(~changed.left) > 0)
    lean_on(Forecast(sequence.forecast), changed, area.start, *fresh);
  const std::vector<cv::Mat> planes = fresh->planes();
  for (std::size_t k = 0; k < planes.size(); ++k) {
    sequence.forecast[k] =
        with_rows(sequence.forecast[k], core, planes[k].rowRange(core - area.start));
  }
  for (const int k : {0, 1})
    sequence.views[k] = with_rows(sequence.views[k], core, greys[k].rowRange(core));
  return Forecast(sequence.forecast);
}

}  // namespace normprod::stereo
