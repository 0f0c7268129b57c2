#pragma once

#include "stereo/prepare/pair.h"
#include "stereo/refine/segments.h"
#include "stereo/solve/banded_solve.h"

#include <memory>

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
  const Estimate& of(Side side) const { return estimates_[side]; }

  /// False if an interruption left bands out of the first pass.
  bool whole() const { return whole_; }

  Matching matching(Side side, int stride) const;
  ModelShape shape(int stride) const;

 private:
  bool range_is_narrow() const { return pair_.findings.range.count() <= 2 * options_.window; }
  int label_step(int stride) const;
  Estimate solve_view(Side side, int stride, const Progress& progress);
  void run_pass(int stride, const Progress& progress);

  const Pair& pair_;
  const StereoOptions& options_;
  MemoryBudget budget_;
  bool whole_ = true;
  BothViews<Estimate> estimates_;
  BothViews<std::unique_ptr<Segments>> segments_;
};

}  // namespace normprod::stereo
