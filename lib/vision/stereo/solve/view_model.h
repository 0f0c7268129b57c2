#pragma once

#include <normprod/solver/grid_solver.h>

#include <opencv2/core/mat.hpp>

namespace normprod::stereo {

/// The MRF of one view, which is built a band of rows at a time. Disparities are in its own pixels.
class ViewModel {
 public:
  virtual ~ViewModel() = default;

  /// The sizes and the smoothness, with no arrays.
  virtual GridProblem shape() const = 0;
  virtual GridMrf of_rows(cv::Range rows) const = 0;
  /// A solution's labels, with fractions. Its model begins at `first_row`.
  virtual cv::Mat1f disparities(const GridMrf& model, const GridSolution& solution,
                                int first_row) const = 0;
  /// What stands in for rows that are never solved. It may be empty.
  virtual cv::Mat1f first_estimate() const = 0;
  /// The probability that each of these lies within `tolerance` of the truth.
  virtual cv::Mat1f confidence(const cv::Mat1f& disparity, const cv::Mat1f& margin,
                               float tolerance) const = 0;
};

}  // namespace normprod::stereo
