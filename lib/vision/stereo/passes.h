#pragma once

#include "stereo/banded_solve.h"
#include "stereo/pair.h"
#include "stereo/segments.h"

#include <array>

namespace normprod::stereo {

/// The strides of the guiding passes, before the range is known. A large image takes them coarser,
/// which bounds their time and memory.
std::vector<int> pass_strides(cv::Size size, const StereoOptions& options);

/// Estimates of both views, which each pass improves on, and the models that they guide.
class Guides {
 public:
  /// Runs the passes; after an interruption, the first alone. Keeps both references.
  Guides(const Pair& pair, const StereoOptions& options, MemoryBudget budget,
         const Progress& progress);

  /// Empty if there were no passes.
  const Estimate& of(Side side) const { return estimates_[side == right_side]; }

  Matching matching(Side side, int stride) const;
  ModelShape shape(int stride) const;

 private:
  void run_pass(int stride, bool last, const Progress& progress);
  void complete(Side side, Estimate& estimate) const;

  const Pair& pair_;
  const StereoOptions& options_;
  MemoryBudget budget_;
  std::array<Estimate, 2> estimates_;
  std::array<std::vector<Segments>, 2> segments_;
};

}  // namespace normprod::stereo
