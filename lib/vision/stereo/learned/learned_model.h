#pragma once

#include "stereo/learned/forecast.h"
#include "stereo/solve/view_model.h"

namespace normprod::stereo {

/// The MRF that a forecast stands for. Each pixel has a window of labels around its best disparity,
/// which takes in the rival too if it can, and label l stands for the disparity −l.
class LearnedModel final : public ViewModel {
 public:
  LearnedModel(Forecast forecast, DisparityRange range, int window, const Smoothness& smoothness,
               bool follow_edges);

  GridProblem shape() const override;
  GridMrf of_rows(cv::Range rows) const override;
  /// The fraction is where the pixel's costs are least, within half a pixel of its label.
  cv::Mat1f disparities(const GridMrf& model, const GridSolution& solution,
                        int first_row) const override;
  cv::Mat1f first_estimate() const override { return forecast_.best; }
  cv::Mat1f confidence(const cv::Mat1f& disparity, const cv::Mat1f& margin,
                       float tolerance) const override;

 private:
  Forecast forecast_;
  DisparityRange range_;
  int labels_;
  Smoothness smoothness_;
  bool follow_edges_;
};

}  // namespace normprod::stereo
