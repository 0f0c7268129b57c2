#pragma once

#include "stereo/learned/forecast.h"
#include "stereo/solve/banded_solve.h"

#include <optional>

namespace normprod::stereo {

/// How the networks go about a pair.
struct Plan {
  DisparityRange range;
  int sizes = 1;
  /// Scales the smoothness of the nodes' models.
  double weight = 1;
  MemoryBudget budget;
};

/// Throws NotEnoughMemory if views of this size cannot be matched, whatever their range.
void check_room_for_networks(cv::Size size, MemoryBudget budget);

/// The least stride from this one on at which the networks take no time to speak of.
int hasty_stride(cv::Size size, DisparityRange range, int stride);

/// For the left view; or nothing if it was stopped.
std::optional<Forecast> run_networks(const Pyramid& left, const Pyramid& right, const Plan& plan,
                                     const Progress& progress);

}  // namespace normprod::stereo
