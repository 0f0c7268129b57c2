#pragma once

#include "stereo/view.h"

#include <vector>

namespace normprod::stereo {

/// A division of a view into regions of like colour.
struct Segments {
  /// Each pixel's region, from 0 to `count` − 1.
  cv::Mat1i index;
  int count = 0;
};

/// Ever coarser divisions, by the method of Felzenszwalb and Huttenlocher (2004).
std::vector<Segments> segment(const View& view);

}  // namespace normprod::stereo
