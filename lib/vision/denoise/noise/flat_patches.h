#pragma once

#include <span>
#include <vector>

#include "denoise/noise/stabiliser.h"

// Noise shows in the flattest patches. They are chosen by some DCT coefficients and measured by
// others, so that the choice does not bias the measurement (Ponomarenko and others, 2007).

namespace normprod::denoising {

/// The squared DCT coefficients of a patch, and its mean.
struct PatchPower {
  Spectrum power{};
  float level = 0;
};

/// Corners of patches, spread over the image, that hold no NaN, are not constant and, where enough
/// such remain, hardly touch the ends of the range at which noise may be clipped.
std::vector<cv::Point> usable_patches(const Planes& samples, ValueRange range, Clipping clipping);

/// `plane` is divided by `scale` first, which keeps the squares within the floats.
std::vector<PatchPower> patch_powers(const cv::Mat1f& plane, std::span<const cv::Point> corners,
                                     float scale);

/// The noise among the patches of one level.
struct LevelNoise {
  float level = 0;
  /// At high frequencies.
  double variance = 0;
  /// The variance at middle frequencies over that: 1 for white noise, more with texture.
  float redness = 1;
};

/// In order of level, with positive variances in the plane's own units. There must be a patch.
std::vector<LevelNoise> noise_by_level(const cv::Mat1f& plane, std::span<const cv::Point> corners,
                                       ValueRange range);

struct FlatSpectra {
  /// Of each plane, in the patches that are flattest in all planes together.
  std::vector<Spectrum> spectra;
  /// The first plane's power at middle frequencies in its very flattest patches, and how many times
  /// more a quarter of the patches reach. Noise sets a floor that they pile up on; texture does
  /// not.
  float floor = 0;
  float unevenness = 1;
};

FlatSpectra flat_spectra(std::span<const std::vector<PatchPower>> planes);

/// The noise's variance as the calmest quarters of the patches show it, in units of `scale`
/// squared. It is rough, but finds the gaps in a picture as dense as small print.
double variance_in_gaps(const cv::Mat1f& plane, std::span<const cv::Point> corners, float scale);

/// The median at high frequencies, where pictures have least, and stripes take only a few.
float high_band(const Spectrum& spectrum);

/// The mean over the coefficients whose two frequencies add up to `first` … `last`.
float band_mean(const Spectrum& spectrum, int first, int last);

}  // namespace normprod::denoising
