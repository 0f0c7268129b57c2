#include "denoise/estimate/first_estimate.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "denoise/estimate/fill.h"

namespace normprod::denoising {
namespace {

/// Coefficients within this many variances of zero are taken for noise.
constexpr float threshold = 7.3F;
constexpr float wiener_strength = 0.8F;

/// Gaps are inpainted by thresholding as if for noise that falls between these deviations.
constexpr float first_inpainting = 4.0F;
constexpr float last_inpainting = 0.6F;
constexpr float first_noisy_inpainting = 1.6F;
constexpr float last_noisy_inpainting = 1.0F;
/// Steps past each new estimate, which halves the passes needed.
constexpr float over_relaxation = 1.6F;
/// A weaker threshold than this would explain impulses away.
constexpr float least_doubt = 1.5F;

struct Effort {
  int radius;
  int thresholded_group;
  int wiener_group;
  int lattices;
  /// Inpainting passes, and how many of the last ones match patches.
  int inpaintings;
  int matched_inpaintings;
};

Effort effort_of(PatchEffort effort) {
  if (effort == PatchEffort::quick) return {8, 8, 8, 1, 4, 0};
  if (effort == PatchEffort::standard) return {16, 16, 32, 1, 8, 2};
  return {16, 16, 32, 4, 14, 8};
}

class Estimator {
 public:
  Estimator(const Planes& samples, const NoiseModel& noise) : noise_(noise) {
    for (std::size_t c = 0; c < samples.size(); ++c) {
      const cv::Mat1f plane =
          without_salt_and_pepper(samples[c], noise.range, noise.salt_and_pepper);
      present_.push_back(presence(plane));
      const bool gaps = cv::countNonZero(present_[c]) < plane.size().area();
      samples_.push_back(noise.stabilisers[c].forward(plane));
      if (gaps) samples_[c] = fill_smoothly(samples_[c], present_[c]);
      has_gaps_ |= gaps;
    }
    result_ = {samples_, present_, samples_};
    if (noise.found.random_impulses > 0) {
      has_gaps_ = true;
      take_median();
      judge_samples();
      blend(1);
    }
  }

  bool has_gaps() const { return has_gaps_; }
  const FirstEstimate& result() const { return result_; }

  void take_median() {
    result_.estimate = each([&](std::size_t c) { return median(result_.observed[c], 3); });
  }

  /// Thresholds with falling strength, putting the sound samples back each time.
  void inpaint(const Effort& effort, const Progress& progress) {
    const int passes = noise_.noiseless ? effort.inpaintings : effort.inpaintings / 2;
    const float first = noise_.noiseless ? first_inpainting : first_noisy_inpainting;
    const float last = noise_.noiseless ? last_inpainting : last_noisy_inpainting;
    for (int k = 0; k < passes; ++k) {
      const float sigma = first * std::pow(last / first, k / (passes - 1.0F));
      const bool matched = noise_.noiseless && k >= passes - effort.matched_inpaintings;
      const Bm3dPass pass{.search = matched ? PatchSearch{8, 8} : PatchSearch{},
                          .lattices = matched ? 1 : 2,
                          .first_lattice = 2 * k,
                          .strength = threshold * square(sigma)};
      keep(bm3d_pass(to_opponent(result_.observed), {}, noise_.spectra, pass,
                     progress.part(1.0 * k / passes, (k + 1.0) / passes)));

      if (noise_.found.random_impulses > 0 && (!noise_.noiseless || sigma > least_doubt))
        judge_samples();
      blend(noise_.noiseless && k + 1 < passes ? over_relaxation : 1);
      if (progress.stopped()) return;
    }
  }

  void denoise(const Effort& effort, const Progress& progress) {
    const Bm3dPass thresholding{
        {effort.radius, effort.thresholded_group}, effort.lattices, 0, threshold};
    const Bm3dPass wiener{
        {effort.radius, effort.wiener_group}, effort.lattices, effort.lattices, wiener_strength};
    const Planes noisy = to_opponent(result_.observed);
    const Planes pilot =
        bm3d_pass(noisy, {}, noise_.spectra, thresholding, progress.part(0, 0.4)).planes;
    keep(bm3d_pass(noisy, pilot, noise_.spectra, wiener, progress.part(0.4, 1)));
    if (has_gaps_) blend(1);
  }

 private:
  template <class Make>
  Planes each(Make make) const {
    return planes_of(samples_.size(), make);
  }

  void keep(const PatchEstimate& filtered) {
    result_.estimate = from_opponent(filtered.planes);
    result_.support = filtered.support;
  }

  void judge_samples() {
    result_.trust = each([&](std::size_t c) -> cv::Mat1f {
      return present_[c].mul(
          soundness(samples_[c], result_.estimate[c], noise_.random_impulses(c)));
    });
  }

  /// Moves the samples that are not trusted `step` times the way to the estimate.
  void blend(float step) {
    result_.observed = each([&](std::size_t c) {
      return plane_of(samples_[c].size(), [&](int y, int x) {
        const float before = result_.observed[c](y, x);
        const float guess = before + step * (result_.estimate[c](y, x) - before);
        return guess + result_.trust[c](y, x) * (samples_[c](y, x) - guess);
      });
    });
  }

  const NoiseModel& noise_;
  Planes samples_;
  Planes present_;
  bool has_gaps_ = false;
  FirstEstimate result_;
};

}  // namespace

FirstEstimate first_estimate(const Planes& samples, const NoiseModel& noise, PatchEffort effort,
                             const Progress& progress) {
  Estimator estimator(samples, noise);
  if (effort == PatchEffort::none) {
    if (!noise.noiseless) estimator.take_median();
  } else if (noise.noiseless) {
    estimator.inpaint(effort_of(effort), progress);
  } else {
    const double inpainting_share = estimator.has_gaps() ? 0.3 : 0;
    if (estimator.has_gaps())
      estimator.inpaint(effort_of(effort), progress.part(0, inpainting_share));
    estimator.denoise(effort_of(effort), progress.part(inpainting_share, 1));
  }
  return estimator.result();
}

}  // namespace normprod::denoising
