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
  /// With a "layout", it holds both views.
  cv::Mat left;
  cv::Mat right;
  /// Black or transparent where the left view is to be left out.
  cv::Mat mask;
  /// Of the rectified left view.
  cv::Mat truth;
  std::optional<Calibration> calibration;
  /// If not null, the pair is its next frame.
  StereoSequence* sequence = nullptr;
};

/// Reads the files that the setting "calibration" names, if any, for views like `left`.
std::optional<Calibration> calibration_named(const Settings& settings, const cv::Mat& left);

/// The rig that the settings and the calibration give, as the images bear it out.
struct CheckedRig {
  StereoGeometry geometry;
  /// False if the calibration's unit is unknown.
  bool in_metres = false;
  std::string finding;
  std::vector<std::string> warnings;
};

/// Rectifies, matches, masks, and drops the doubtful pixels.
class StereoJob final : public Job {
 public:
  StereoJob(StereoInputs inputs, Settings given);

  const StereoFindings& findings() const { return matcher_->findings(); }
  /// After rectification.
  const cv::Mat& left_view() const { return inputs_.left; }
  Picture disparity() const;
  /// These three need the output of their name in the settings, and the last "cloud".
  Picture confidence() const;
  /// In metres, or with a "depth-scale" in 16-bit steps.
  Picture depth() const;
  cv::Mat3f points() const;

  std::optional<Pictures> pictures() const override;

 private:
  void prepare(const Progress& progress) override;
  double preparation_share() const override;
  SolveOptions defaults(std::optional<double> epsilon) const override;
  Temperatures temperatures() const override;
  Outcome outcome() const override;
  Report solve(const SolveOptions& options, const Progress& progress) override;

  Direction direction() const { return rig_ ? rig_->geometry.direction() : Direction::right; }
  void rectify();
  Picture uncertainty() const;
  cv::Mat1f metres() const;
  void report_rig(Report& report) const;
  Report report_of(const StereoSolution& solution) const;

  StereoInputs inputs_;
  StereoOptions options_;
  std::optional<CheckedRig> rig_;
  /// For pictures: the rectified left pixels that draw on masked ones.
  cv::Mat1b hidden_;
  std::unique_ptr<const StereoMatcher> matcher_;
  DisparityMap map_;
  /// For a comparison's pictures: each node's `rival_odds`.
  Picture odds_;
};

}  // namespace normprod::jobs
