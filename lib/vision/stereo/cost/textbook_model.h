#pragma once

#include "stereo/cost/cost_volume.h"
#include "stereo/solve/view_model.h"

namespace normprod::stereo {

/// Matching costs at every label, with nothing learned. Without `follow_contrast`, every edge's
/// weight is 1.
class TextbookModel final : public ViewModel {
 public:
  TextbookModel(Matching matching, const Smoothness& smoothness, bool follow_contrast)
      : matching_(std::move(matching)),
        smoothness_(smoothness),
        follow_contrast_(follow_contrast) {}

  GridProblem shape() const override;
  GridMrf of_rows(cv::Range rows) const override;
  /// Fractions come from the beliefs' means if there are any, and otherwise from the costs.
  cv::Mat1f disparities(const GridMrf& model, const GridSolution& solution,
                        int first_row) const override;
  cv::Mat1f first_estimate() const override { return {}; }
  cv::Mat1f confidence(const cv::Mat1f& disparity, const cv::Mat1f& margin,
                       float tolerance) const override;

 private:
  Matching matching_;
  Smoothness smoothness_;
  bool follow_contrast_;
};

}  // namespace normprod::stereo
