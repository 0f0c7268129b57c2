#pragma once

#include <normprod/jobs/job.h>
#include <normprod/vision/denoise.h>

namespace normprod::jobs {

Options denoise_options();
const Vocabulary& denoise_vocabulary();

/// Images as `read_image` gives them. Those that were not given are empty.
struct DenoiseInputs {
  cv::Mat image;
  /// Black or transparent where the image is to be filled in.
  cv::Mat mask;
  cv::Mat truth;
};

class DenoiseJob final : public Job {
 public:
  DenoiseJob(DenoiseInputs inputs, Settings settings);

  const cv::Mat& image() const { return result_.image; }
  /// Needs the output "confidence" in the settings.
  Picture uncertainty() const;

  std::optional<Pictures> pictures() const override;

 private:
  void prepare(const Progress& progress) override;
  double preparation_share() const override;
  SolveOptions defaults(std::optional<double> epsilon) const override;
  std::vector<double> epsilon_ladder() const override;
  Report solve(const SolveOptions& options, const Progress& progress) override;

  DenoiseInputs inputs_;
  DenoiseOptions options_;
  std::unique_ptr<const Denoiser> denoiser_;
  DenoiseResult result_;
};

}  // namespace normprod::jobs
