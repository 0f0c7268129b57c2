#pragma once

#include "stereo/prepare/view.h"
#include "stereo/solve/banded_solve.h"

namespace normprod::stereo {

/// Two views in line with each other, and the range in which to match them.
struct Pair {
  Pyramid left;
  Pyramid right;
  StereoFindings findings;
};

/// Matches the images coarsely, corrects what it can, and warns of the rest.
Pair inspect_pair(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options,
                  MemoryBudget budget);

}  // namespace normprod::stereo
