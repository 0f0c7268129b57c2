#pragma once

#include <normprod/core/buffer.h>
#include <normprod/vision/disparity_range.h>

#include <span>

namespace normprod::stereo {

/// The two most probable stretches of a node's belief: their mean disparities, and their masses.
struct Modes {
  float first;
  float second;
  float first_mass;
  float second_mass;
};

/// `beliefs` is [node][label], and label l stands for the disparity `range.max` − l.
Buffer<Modes> modes_of(std::span<const float> beliefs, DisparityRange range);

}  // namespace normprod::stereo
