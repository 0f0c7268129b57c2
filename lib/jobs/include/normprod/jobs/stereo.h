#pragma once

#include <normprod/io/calibration.h>
#include <normprod/jobs/job.h>
#include <normprod/vision/stereo.h>
#include <normprod/vision/stereo_geometry.h>

namespace normprod::jobs {

/// On the pair and the results, and on the model.
Options stereo_pair_options();
Options stereo_model_options();
const Vocabulary& stereo_vocabulary();

/// Images as `read_image` gives them. Those that were not given are empty.
struct StereoInputs {
  cv::Mat left;
  cv::Mat right;
  /// Black or transparent where the left view is to be left out.
  cv::Mat mask;
  /// Of the rectified left view.
  cv::Mat truth;
  std::optional<Calibration> calibration;
};

/// Rectifies, matches, masks, and drops the doubtful pixels.
class StereoJob final : public Job {
 public:
  StereoJob(StereoInputs inputs, Settings settings);

  const StereoFindings& findings() const { return matcher_->findings(); }
  /// After rectification.
  const cv::Mat& left_view() const { return inputs_.left; }
  Picture disparity() const;
  /// These three need the output of their name in the settings, and the last "cloud".
  Picture confidence() const;
  Picture depth() const;
  cv::Mat3f points() const;

  std::optional<Pictures> pictures() const override;

 private:
  void prepare(const Progress& progress) override;
  double preparation_share() const override;
  SolveOptions defaults(std::optional<double> epsilon) const override;
  std::vector<double> epsilon_ladder() const override;
  Report solve(const SolveOptions& options, const Progress& progress) override;

  void set_up_geometry(const Calibration& calibration);
  Report report_of(const StereoSolution& solution) const;

  StereoInputs inputs_;
  StereoOptions options_;
  std::optional<StereoGeometry> geometry_;
  std::string calibration_finding_;
  std::unique_ptr<const StereoMatcher> matcher_;
  DisparityMap map_;
};

}  // namespace normprod::jobs
