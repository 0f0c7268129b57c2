#include "denoise/haar_pyramid.h"

#include <cmath>

namespace normprod::denoising {
namespace {

Planes within(const Planes& planes, cv::Rect area) {
  const cv::Rect inside = area & cv::Rect({}, planes[0].size());
  const cv::Point before = inside.tl() - area.tl();
  const cv::Point after = area.br() - inside.br();
  return planes_of(planes.size(), [&](std::size_t c) {
    if (inside == area) return planes[c](area);
    cv::Mat1f mirrored;
    cv::copyMakeBorder(planes[c](inside), mirrored, before.y, after.y, before.x, after.x,
                       cv::BORDER_REFLECT_101);
    return mirrored;
  });
}

/// Twice the mean, so that white noise keeps its deviation.
cv::Mat1f halved(const cv::Mat1f& plane) {
  return plane_of(plane.size() / 2, [&](int y, int x) {
    return (plane(2 * y, 2 * x) + plane(2 * y, 2 * x + 1) + plane(2 * y + 1, 2 * x) +
            plane(2 * y + 1, 2 * x + 1)) /
           2;
  });
}

}  // namespace

HaarPyramid::HaarPyramid(const Observation& seen, cv::Rect area)
    : samples_(within(seen.samples, area)), range_(seen.range) {
  planes_[0] = to_opponent(seen.has_gaps ? within(seen.filled, area) : samples_);
  for (int level = 1; level <= levels; ++level) {
    planes_[level] =
        planes_of(samples_.size(), [&](std::size_t c) { return halved(planes_[level - 1][c]); });
  }
}

cv::Mat1f HaarPyramid::brightness(int level) const {
  return planes_[level][0] / (std::sqrt(samples_.size()) * (1 << level));
}

void HaarPyramid::write_states(int y, network::FeatureMap& map) const {
  const int half = network::FeatureMap::input(0.5F);
  for (int row = 0; row < 2 * std::ssize(samples_); ++row) {
    const float* samples = samples_[row / 2][2 * y + row % 2];
    std::int16_t* state = map.at(y, 0) + first_state + std::ptrdiff_t{2} * row;
    for (int x = 0; x < 2 * map.size().width; ++x) {
      const float sample = samples[x];
      state[x / 2 * map.channels() + x % 2] = static_cast<std::int16_t>(
          half * (3 * std::isnan(sample) + (sample == range_.high) - (sample == range_.low)));
    }
  }
}

}  // namespace normprod::denoising
