#pragma once

#include <normprod/core/progress.h>
#include <normprod/solver/grid_solver.h>
#include <normprod/vision/disparity_range.h>
#include <normprod/vision/stereo_sequence.h>
#include <normprod/vision/tiles.h>

#include <opencv2/core/mat.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace normprod {

/// The presets differ in these alone.
struct StereoOptions {
  /// Of the images, in pixels.
  static constexpr int max_side = 32'000;
  static constexpr int max_stride = 16;
  static constexpr int max_sizes = 4;

  /// With neither, the range is found from the pair. With the maximum alone, the minimum is 0.
  std::optional<int> min_disparity;
  std::optional<int> max_disparity;
  /// The final model's. A weight below 1 also weakens the models before it.
  Smoothness smoothness{.penalty = Penalty::linear, .weight = 1, .truncation = 3};
  /// Without it, every edge of the final model has the weight 1.
  bool follow_contrast = true;
  /// At how many sizes the networks match the pair; their answers then vote. With none, the final
  /// model is the textbook's.
  int sizes = 1;
  /// The views are shrunk by this factor, and the map is enlarged again.
  int stride = 1;
  /// The labels that a node of the learned model keeps.
  int window = 8;
  /// The final solve's, as in `GridOptions`.
  Update update = Update::round_trip;
  bool polish = true;
  /// Correct a small vertical offset between the views.
  bool align = true;
  /// Fill `DisparityMap::confidence`.
  bool confidence = false;
  std::size_t max_memory = default_max_memory;
  /// The parts of `max_memory` that the caller needs for itself: throughout, and after the solve.
  std::size_t other_memory = 0;
  std::size_t memory_afterwards = 0;
  /// If not null, the pair is its next frame. The matcher's constructor and its `solve` bring it up
  /// to date.
  StereoSequence* sequence = nullptr;
};

/// Throws std::invalid_argument, naming the setting.
void validate(const StereoOptions& options);

/// Throws, before any memory is taken, whatever a `StereoMatcher` of these would throw at once.
void validate(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options);

/// What preparation learnt about the pair.
struct StereoFindings {
  /// The range searched: as given or as found, and no wider than the image allows.
  DisparityRange range;
  /// False if too little matches along the rows, as in a pair that is not rectified.
  bool views_match = true;
  /// A part of the scene lies outside the range that was given.
  bool range_too_small = false;
  /// How far below the left view the right one lay, in pixels, where that is furthest from 0.
  double vertical_offset = 0;
  /// Whole sentences, on a pair that is blank, vertical, swapped, not rectified or partly NaN, and
  /// on its range.
  std::vector<std::string> warnings;
};

/// The final solve's answer, with a value for each node.
struct StereoSolution {
  cv::Mat1f disparity;
  /// The solver's margin, if confidence was asked for; of the learned model, only at ε > 0.
  cv::Mat1f margin;
  JointSummary joint;
  /// False if an interruption left a part of the view that was never matched.
  bool whole = true;
  /// For people: the model's size, and what its energy and bound cover.
  std::string description;
};

/// The left view's, at full size: its x matches the right view's x − disparity.
struct DisparityMap {
  /// Dense, but infinite where the left image is transparent or NaN.
  cv::Mat1f disparity;
  /// The probability that the disparity lies within 2 px of the truth.
  cv::Mat1f confidence;

  /// Makes the pixels that are not zero infinite, with no confidence.
  void blank_out(const cv::Mat1b& pixels);
};

/// Matches a rectified pair in three steps: construct, `solve`, `finish`. The last two may be
/// repeated with other temperatures. All run on the caller's TBB arena.
class StereoMatcher {
 public:
  /// Does all that does not depend on ε, which includes running the networks. The images are
  /// of one size, grey or BGR, with or without alpha, and of any depth. Throws
  /// std::invalid_argument on bad options, and NotEnoughMemory if the job cannot fit its memory.
  StereoMatcher(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options = {},
                const Progress& progress = {});
  ~StereoMatcher();

  const StereoFindings& findings() const;

  /// The options' stride, or a larger one if the networks were interrupted.
  int stride() const;

  /// The final model, in one piece. Its label l stands for disparity `range.max` − l, or for −l if
  /// it has offsets; both in pixels of the shrunken views.
  GridMrf model() const;

  /// Solves the final model, in overlapping bands where it is too large for one piece.
  StereoSolution solve(const SolveOptions& options = default_solve_options(),
                       const Progress& progress = {}) const;

  DisparityMap finish(const StereoSolution& solution) const;

  static SolveOptions default_solve_options() {
    return {.relative_gap = 0.01, .max_iterations = 50};
  }

 private:
  struct Prepared;
  std::unique_ptr<const Prepared> prepared_;
};

/// Not zero wherever the right view may show one of these pixels of the left view.
cv::Mat1b seen_from_right(const cv::Mat1b& left_pixels, DisparityRange range);

/// All three steps, with the default solve.
DisparityMap match_stereo(const cv::Mat& left, const cv::Mat& right,
                          const StereoOptions& options = {});

}  // namespace normprod
