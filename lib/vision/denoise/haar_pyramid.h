#pragma once

#include <algorithm>
#include <array>

#include "denoise/observation.h"
#include "network/feature_map.h"

namespace normprod::denoising {

/// What both networks are shown of a picture: the Haar details of its opponent colours, which no
/// constant changes, and the state of each sample. training/denoise/features.py makes the same.
class HaarPyramid {
 public:
  static constexpr int levels = 3;
  static constexpr int details_per_plane = 5;
  /// In the finest map, after the details of three planes.
  static constexpr int first_state = 3 * details_per_plane;
  static constexpr int states = 3 * 4;

  /// Of `area`, whose sides are multiples of 8. Beyond its borders the picture is mirrored.
  HaarPyramid(const Observation& seen, cv::Rect area);

  /// Level 0 is the area itself, and each further one has half the size.
  const Planes& planes(int level) const { return planes_[level]; }
  cv::Size size(int level) const { return planes_[level][0].size(); }
  /// The mean of the colours, at a level's size.
  cv::Mat1f brightness(int level) const;

  /// Three within a 2 × 2 block of the level before, and the steps to the next blocks.
  std::array<float, details_per_plane> details(int level, std::size_t plane, int y, int x) const {
    const float* upper = planes_[level - 1][plane][2 * y] + std::ptrdiff_t{2} * x;
    const float* lower = planes_[level - 1][plane][2 * y + 1] + std::ptrdiff_t{2} * x;
    const cv::Mat1f& own = planes_[level][plane];
    return {(upper[1] - upper[0] + (lower[1] - lower[0])) / 2,
            (lower[0] - upper[0] + (lower[1] - upper[1])) / 2,
            (upper[0] - upper[1] + (lower[1] - lower[0])) / 2,
            (own(y, std::min(x + 1, own.cols - 1)) - own(y, x)) / 2,
            (own(std::min(y + 1, own.rows - 1), x) - own(y, x)) / 2};
  }

  /// A level as a network's input. `encoder(y, x)` gives the function that scales a place's
  /// details. Level 1 has the samples' states too, and other channels are 0.
  template <class Encoder>
  network::FeatureMap features(int level, const Encoder& encoder) const {
    network::FeatureMap map(size(level), level == 1 ? 32 : 16);
    tbb::parallel_for(0, map.size().height, [&](int y) {
      std::fill(map.at(y, 0), map.at(y, map.size().width), 0);
      for (int x = 0; x < map.size().width; ++x) {
        const auto encode = encoder(y, x);
        std::int16_t* channel = map.at(y, x);
        for (std::size_t plane = 0; plane < planes_[0].size(); ++plane) {
          for (const float detail : details(level, plane, y, x)) {
            *channel++ = network::FeatureMap::input(encode(detail));
          }
        }
      }
      if (level == 1) write_states(y, map);
    });
    return map;
  }

 private:
  void write_states(int y, network::FeatureMap& map) const;

  Planes samples_;
  ValueRange range_;
  std::array<Planes, levels + 1> planes_;
};

}  // namespace normprod::denoising
