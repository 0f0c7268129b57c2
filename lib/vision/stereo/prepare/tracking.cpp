#include "stereo/prepare/tracking.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace normprod::stereo {
namespace {

/// The correlation of two patches that show the same thing.
constexpr float least_likeness = 0.85;

constexpr int patch_side = 8;
constexpr int patch_area = patch_side * patch_side;
using Patch = cv::Vec<float, patch_area>;

float dot(const Patch& a, const Patch& b) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int k = 0; k < patch_area; ++k) sum += a[k] * b[k];
  return sum;
}

/// The patch with its corner at `corner`, less its mean. It must lie inside the image.
Patch patch_at(const cv::Mat1s& grey, cv::Point2f corner) {
  const cv::Point whole(cvFloor(corner.x), cvFloor(corner.y));
  const cv::Point2f part = corner - cv::Point2f(whole);
  std::array<float, patch_area + patch_side> rows;
  for (int y = 0; y <= patch_side; ++y) {
    const std::int16_t* row = grey[whole.y + y] + whole.x;
#pragma omp simd
    for (int x = 0; x < patch_side; ++x) {
      rows[y * patch_side + x] = row[x] + part.x * static_cast<float>(row[x + 1] - row[x]);
    }
  }
  Patch patch;
  for (int k = 0; k < patch_area; ++k)
    patch[k] = rows[k] + part.y * (rows[k + patch_side] - rows[k]);
  return patch - Patch::all(dot(patch, Patch::all(1.0F / patch_area)));
}

bool holds_patch(const cv::Mat1s& grey, cv::Point2f corner) {
  return cv::Rect2f(1, 1, grey.cols - patch_side - 3, grey.rows - patch_side - 3).contains(corner);
}

}  // namespace

Track follow(const Pyramid& left, const Pyramid& right, int scale, cv::Point2f place,
             cv::Point2f shift) {
  float weight = 0;
  for (; scale >= 1; scale /= 2) {
    const cv::Mat1s& from = left.at(scale).grey;
    const cv::Mat1s& to = right.at(scale).grey;
    const cv::Point2f corner = cv::Point(place / scale) - cv::Point(patch_side, patch_side) / 2;
    weight = 0;
    if (!holds_patch(from, corner)) continue;
    const auto slope = [&](cv::Point2f step) -> Patch {
      return (patch_at(from, corner + step) - patch_at(from, corner - step)) * 0.5F;
    };
    const Patch wanted = patch_at(from, corner);
    const Patch across = slope({1, 0});
    const Patch down = slope({0, 1});
    const float energy = dot(wanted, wanted) + 1;
    const float damping = 0.01F * energy;
    const float mixed = dot(across, down);
    const cv::Matx22f inverse =
        cv::Matx22f(dot(across, across) + damping, mixed, mixed, dot(down, down) + damping).inv();
    float likeness = 0;
    for (int step = 0; step < 3 && holds_patch(to, corner + shift / scale); ++step) {
      const Patch seen = patch_at(to, corner + shift / scale);
      const Patch scaled = seen * std::sqrt(energy / (dot(seen, seen) + 1));
      const Patch error = wanted - scaled;
      const cv::Vec2f move = inverse * cv::Vec2f(dot(across, error), dot(down, error));
      shift +=
          cv::Point2f(std::clamp(move[0], -1.0F, 1.0F), std::clamp(move[1], -1.0F, 1.0F)) * scale;
      likeness = dot(wanted, scaled) / energy;
    }
    // Falls as the offset's variance rises: with less vertical detail, and with more misfit.
    const float variance = inverse(1, 1) * energy * 40 * (1.05F - likeness);
    if (likeness > least_likeness) weight = std::min(1.0F, 1 / variance);
  }
  return {place + cv::Point2f(shift.x, 0), shift.y, weight};
}

}  // namespace normprod::stereo
