#pragma once

#include <normprod/jobs/job.h>
#include <normprod/vision/denoise.h>

namespace normprod::jobs {

Options denoise_options();
const Vocabulary& denoise_vocabulary();

/// The pages and channels of a stack, each an image as `read_image` gives it. An ordinary image is
/// a stack of one, and an empty one of none.
struct Stack : std::vector<cv::Mat> {
  Stack() = default;
  Stack(const cv::Mat& image) : vector(image.empty() ? 0 : 1, image) {}
  Stack(std::vector<cv::Mat> planes) : vector(std::move(planes)) {}
};

/// Those that were not given are empty.
struct DenoiseInputs {
  /// Each plane is denoised on its own, with its own noise.
  Stack image;
  /// Black or transparent where the image is to be filled in. One for all planes, or one for each.
  Stack mask;
  Stack truth;
  /// What the front end has to say about its files, for the report.
  std::vector<std::string> warnings;
};

/// The depth of the result for an image of this depth.
int denoised_depth(int depth, const Settings& settings);

/// An interruption that leaves some part of the image unprocessed throws std::runtime_error.
class DenoiseJob final : public Job {
 public:
  DenoiseJob(DenoiseInputs inputs, Settings given);

  /// A plane for each of the input's.
  Stack planes() const;
  /// The result for an ordinary image.
  const cv::Mat& image() const { return results_.at(0).image; }
  /// Needs the output "confidence" in the settings.
  Picture uncertainty(std::size_t plane = 0) const;

  /// Of a stack, they show the middle plane.
  std::optional<Pictures> pictures() const override;

 private:
  void prepare(const Progress& progress) override;
  double preparation_share() const override;
  SolveOptions defaults(std::optional<double> epsilon) const override;
  Temperatures temperatures() const override;
  Outcome outcome() const override;
  Report solve(const SolveOptions& options, const Progress& progress) override;

  std::size_t shown_plane() const { return live_[live_.size() / 2]; }
  cv::Mat mask_for(std::size_t plane) const;
  std::shared_ptr<const Denoiser> denoiser_for(std::size_t plane, const Progress& progress) const;
  SolveOptions options_for(const Denoiser& denoiser, SolveOptions shared) const;
  std::vector<std::string> input_warnings() const;
  std::vector<ErrorFigure> errors() const;

  DenoiseInputs inputs_;
  DenoiseOptions options_;
  /// The planes that have any values. The others come back as they are.
  std::vector<std::size_t> live_;
  /// Of the first of those. The others are built as they are solved.
  std::shared_ptr<const Denoiser> first_;
  SolveOptions first_defaults_;
  DenoiseModel first_model_;
  std::vector<DenoiseResult> results_;
  std::vector<DenoiseModel> models_;
  /// The least difference that shows in the plane that is shown.
  double tolerance_ = 0;
};

}  // namespace normprod::jobs
