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

/// The presets differ in these alone. A stride is the side of the square of pixels that share one
/// node of a model; labels are whole pixels of disparity at every stride.
struct StereoOptions {
  /// Of the images, in pixels.
  static constexpr int max_side = 32'000;
  static constexpr int max_stride = 16;
  static constexpr int max_median_radius = 5;

  /// With neither, the range is found from the pair. With the maximum alone, the minimum is 0.
  std::optional<int> min_disparity;
  std::optional<int> max_disparity;
  /// Costs are in bits of census distance. An edge's weight is 20 within a plain surface, and falls
  /// to 4 across a strong contrast.
  Smoothness smoothness{.penalty = Penalty::linear, .weight = 1, .truncation = 3};
  /// Without it, every edge's weight is 1.
  bool follow_contrast = true;
  /// The strides of the passes that solve both views to guide the final model: powers of two,
  /// coarse to fine. With none, nothing handles occlusions.
  std::vector<int> passes{2};
  /// The final model's stride.
  int stride = 1;
  /// The labels that a node keeps around a guide. A range of up to twice as many is kept whole.
  int window = 16;
  /// The final solve's, as in `GridOptions`. Round trips pay from about five iterations on.
  Update update = Update::one_way;
  bool polish = true;
  /// Fit planes to regions of one colour, to carry the surface across blank and hidden parts.
  bool planes = true;
  /// Of the weighted median that ends each pass, in taps; 0 for none.
  int median_radius = 3;
  /// Refill what the right view contradicts, and take the median. Without it, the map is the final
  /// model's own.
  bool finish = true;
  /// Correct a small vertical offset between the views.
  bool align = true;
  /// Fill `DisparityMap::confidence`.
  bool confidence = false;
  std::size_t max_memory = default_max_memory;
  /// The parts of `max_memory` that the caller needs for itself: throughout, and after the solve.
  std::size_t other_memory = 0;
  std::size_t memory_afterwards = 0;
  /// If not null, the pair is its next frame. Only the matcher's constructor uses it.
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
  /// Whole sentences, on a pair that is swapped, not rectified or partly NaN, and on its range.
  std::vector<std::string> warnings;
};

/// The final solve's answer, with a value for each node.
struct StereoSolution {
  cv::Mat1f disparity;
  /// The solver's margin, if confidence was asked for.
  cv::Mat1f margin;
  JointSummary joint;
  /// False if an interruption left a part of the view that no pass has matched.
  bool whole = true;
  /// For people: the model's size, and what its energy and bound cover.
  std::string description;
};

/// The left view's, at full size: its x matches the right view's x − disparity.
struct DisparityMap {
  /// Dense, but infinite where the left image is transparent or NaN.
  cv::Mat1f disparity;
  /// In [0, 1]; higher is surer.
  cv::Mat1f confidence;

  /// Makes the pixels that are not zero infinite, with no confidence.
  void blank_out(const cv::Mat1b& pixels);
};

/// Matches a rectified pair in three steps: construct, `solve`, `finish`. The last two may be
/// repeated with other temperatures. All run on the caller's TBB arena.
class StereoMatcher {
 public:
  /// Does all that does not depend on ε, which includes solving the guiding passes. The images are
  /// of one size, grey or BGR, with or without alpha, and of any depth. Throws
  /// std::invalid_argument on bad options, and NotEnoughMemory if the job cannot fit its memory.
  StereoMatcher(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options = {},
                const Progress& progress = {});
  ~StereoMatcher();

  const StereoFindings& findings() const;

  /// The final model, in one piece. Its label l stands for disparity `range.max` − l, or for −l if
  /// it has offsets.
  GridMrf model() const;

  /// Solves the final model, in overlapping bands where it is too large for one piece.
  StereoSolution solve(const SolveOptions& options = default_solve_options(),
                       const Progress& progress = {}) const;

  DisparityMap finish(const StereoSolution& solution) const;

  /// More iterations close the gap further, but hardly change the map.
  static SolveOptions default_solve_options() {
    return {.relative_gap = 0.01, .max_iterations = 3};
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
