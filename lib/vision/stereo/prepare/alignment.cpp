#include "stereo/prepare/alignment.h"

#include "stereo/prepare/tracking.h"
#include "stereo/rows.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace normprod::stereo {
namespace {

/// Holds the curved terms back, as much as this share of one good track would.
constexpr float ridge = 0.3;

/// Moves a stretch of a row by cubic interpolation, which keeps the fine detail that census reads.
void move_grey(const cv::Mat1s& from, float source, cv::Range columns,
               std::int16_t* __restrict to) {
  const int whole = cvFloor(source);
  const float t = source - whole;
  const std::array<float, 4> weights{t * (t * (2 - t) - 1) / 2, (t * t * (3 * t - 5) + 2) / 2,
                                     t * (t * (4 - 3 * t) + 1) / 2, t * t * (t - 1) / 2};
  std::array<const std::int16_t*, 4> rows{};
  for (int tap = 0; tap < 4; ++tap) rows[tap] = from[std::clamp(whole + tap - 1, 0, from.rows - 1)];
  for (int x = columns.start; x < columns.end; ++x) {
    const float lifted = weights[0] * rows[0][x] + weights[1] * rows[1][x] +
                         weights[2] * rows[2][x] + weights[3] * rows[3][x] + 0.5F;
    to[x] = static_cast<std::int16_t>(lifted);
  }
}

}  // namespace

cv::Vec6d VerticalOffset::terms(cv::Point2f place) const {
  const double x = 2 * place.x / size_.width - 1;
  const double y = 2 * place.y / size_.height - 1;
  return {1, x, y, x * x, x * y, y * y};
}

VerticalOffset VerticalOffset::measure(const Pyramid& left, const Pyramid& right, int scale,
                                       std::span<const Match> landmarks) {
  std::vector<Track> tracks(landmarks.size());
  tbb::parallel_for(std::size_t{0}, tracks.size(), [&](std::size_t k) {
    tracks[k] = follow(left, right, scale, landmarks[k].place, {-landmarks[k].disparity, 0});
  });
  std::erase_if(tracks, [](const Track& track) { return !(track.weight > 0); });

  // Least squares with Cauchy's weights, which narrow from round to round.
  VerticalOffset offset(left.at(1).size());
  for (const double width : {8.0, 4.0, 2.0, 1.0, 0.5, 0.25, 0.25}) {
    cv::Matx66d normal = cv::Matx66d::diag({1e-3, 0.1 * ridge, 0.1 * ridge, ridge, ridge, ridge});
    cv::Vec6d target;
    for (const Track& track : tracks) {
      const cv::Vec6d terms = offset.terms(track.place);
      const double residual = (track.offset - offset.at(track.place)) / width;
      const double weight = track.weight / (1 + residual * residual);
      normal += weight * terms * terms.t();
      target += weight * track.offset * terms;
    }
    offset.coefficients_ = normal.solve(target, cv::DECOMP_CHOLESKY);
  }
  const float tolerance = std::max(0.5F, scale / 16.0F);
  offset.support_ = static_cast<int>(std::ranges::count_if(tracks, [&](const Track& track) {
    return std::abs(track.offset - offset.at(track.place)) < tolerance;
  }));
  return offset;
}

float VerticalOffset::extreme() const {
  float extreme = 0;
  for (const float x : {0.1F, 0.5F, 0.9F}) {
    for (const float y : {0.1F, 0.5F, 0.9F}) {
      const float offset = at({x * size_.width, y * size_.height});
      if (std::abs(offset) > std::abs(extreme)) extreme = offset;
    }
  }
  return extreme;
}

VerticalOffset& VerticalOffset::operator+=(const VerticalOffset& rest) {
  coefficients_ += rest.coefficients_;
  support_ = rest.support_;
  return *this;
}

void VerticalOffset::correct(const View& right, View& moved) const {
  static constexpr int stretch = 64;
  for_rows(size_.height, [&](int y) {
    for (int x = 0; x < size_.width; x += stretch) {
      const cv::Range columns(x, std::min(x + stretch, size_.width));
      const float source = y + at(cv::Point2f(x + stretch / 2.0F, y));
      move_grey(right.grey, source, columns, moved.grey[y]);
      const int nearest = std::clamp(cvRound(source), 0, size_.height - 1);
      for (int channel = 0; channel < 3; ++channel) {
        std::copy_n(right.colour[channel][nearest] + x, columns.size(),
                    moved.colour[channel][y] + x);
      }
    }
  });
}

}  // namespace normprod::stereo
