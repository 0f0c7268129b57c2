#include "denoise/noise/noise_spectrum.h"

#include <algorithm>
#include <cmath>

#include "denoise/noise/flat_patches.h"

namespace normprod::denoising {
namespace {

/// Noise may be correlated where middle frequencies have this many times the variance of high ones.
constexpr float correlated_redness = 2.5F;
/// Between these two scores, a red spectrum goes from surely texture to surely noise.
constexpr float texture_score = 0.55F;
constexpr float noise_score = 1.4F;
/// The noise is at most this many times that of the very flattest patches.
constexpr float most_over_floor = 2.0F;
/// A camera smooths flat areas most, so they understate its noise.
constexpr float camera_excess = 2.0F;
/// Where patches are more uneven than this, even the flattest hold some texture.
constexpr float most_unevenness = 3.0F;
/// Patches with this many times the variance of their gaps are not flat at all.
constexpr float crowded_excess = 10;
/// The most by which the noise's variance rises from one low frequency to the next lower.
constexpr float steepest = 1.5F;
constexpr float steepest_chroma = 2.5F;

bool is_red(const Spectrum& spectrum) {
  // A drawn gradient has nothing at all at most high frequencies, and is no noise.
  const float redness = band_mean(spectrum, 2, 4) / high_band(spectrum);
  return redness > correlated_redness && redness < 1e6F;
}

/// 0 up to `low`, and for NaN; 1 from `high` on; and logarithmic between.
float ramp(float value, float low, float high) {
  return value > low ? std::min(1.0F, std::log(value / low) / std::log(high / low)) : 0;
}

/// From 0 to 1. Texture's power falls steadily from the lowest frequency on. A camera's noise stays
/// level at first and then drops, and is about the same in many patches.
float noise_likeness(const FlatSpectra& flat) {
  const Spectrum& brightness = flat.spectra[0];
  const float middle = band_mean(brightness, 3, 4);
  const float early_fall = band_mean(brightness, 2, 2) / middle;
  const float late_fall = middle / band_mean(brightness, 8, 14);
  const float score = late_fall / early_fall / std::sqrt(flat.unevenness);
  return ramp(score, texture_score, noise_score);
}

/// Even flat patches have slopes, so the lowest frequencies are held near the next ones.
void extrapolate_low_frequencies(Spectrum& spectrum, float rise) {
  for (const int at : {1, patch_side}) {
    spectrum[at] = std::min(spectrum[at], rise * band_mean(spectrum, 2, 2));
  }
  spectrum[0] = rise * band_mean(spectrum, 1, 1);
}

/// Takes out of red spectra what is likely to be texture.
void keep_noise(FlatSpectra& flat, float likeness) {
  Spectrum& brightness = flat.spectra[0];
  const float over_floor = band_mean(brightness, 2, 7) / flat.floor;
  const float scale = std::min(1.0F, most_over_floor / over_floor) *
                      std::clamp(most_unevenness / flat.unevenness, 0.4F, 1.0F) *
                      std::pow(camera_excess, likeness);
  const float white = high_band(brightness);
  for (float& value : brightness) value = std::pow(white, 1 - likeness) * std::pow(value, likeness);
  for (std::size_t c = 0; c < flat.spectra.size(); ++c) {
    for (float& value : flat.spectra[c]) value *= scale;
    extrapolate_low_frequencies(flat.spectra[c], c == 0 ? steepest : steepest_chroma);
  }
}

}  // namespace

NoiseSpectra noise_spectra(const Planes& colours, std::span<const cv::Point> corners, float scale,
                           bool may_be_correlated) {
  std::vector<std::vector<PatchPower>> powers;
  const Planes opponents = to_opponent(colours);
  for (const cv::Mat1f& plane : opponents) {
    powers.push_back(patch_powers(plane, corners, scale));
  }
  FlatSpectra flat = flat_spectra(powers);

  // Texture reddens brightness, but colour far less. So white colour noise settles the matter.
  const Spectrum& brightness = flat.spectra.front();
  const Spectrum& colour = flat.spectra.back();
  const bool has_colour =
      colours.size() > 1 && band_mean(colour, 2, 4) > 1e-4F * high_band(brightness);
  const bool white_colour =
      has_colour && !is_red(colour) && high_band(colour) > high_band(brightness) / 2;
  const bool textured = is_red(brightness) && !white_colour;
  if (textured) {
    const double gaps = variance_in_gaps(opponents[0], corners, scale);
    if (band_mean(brightness, 0, 14) > crowded_excess * gaps) {
      Spectrum white;
      white.fill(1);
      return {.spectra = std::vector(colours.size(), white),
              .variance = gaps,
              .textured = true,
              .crowded = true};
    }
  }
  float likeness = textured ? noise_likeness(flat) : 0;
  // A camera's noise comes in blotches of every colour. A surface's grain keeps its hue.
  if (has_colour)
    likeness *= ramp(band_mean(colour, 1, 2) / band_mean(brightness, 1, 2), 0.015F, 0.033F);
  NoiseSpectra result{.correlated = may_be_correlated && !white_colour &&
                                    (likeness > 0.25F || (has_colour && is_red(colour)))};
  result.textured = textured;
  if (result.correlated) {
    keep_noise(flat, likeness);
  } else {
    for (Spectrum& spectrum : flat.spectra) spectrum.fill(high_band(spectrum));
  }

  for (const Spectrum& spectrum : flat.spectra) {
    result.variance += band_mean(spectrum, 0, 14) / flat.spectra.size();
  }
  result.spectra = std::move(flat.spectra);
  for (Spectrum& spectrum : result.spectra) {
    for (float& value : spectrum) {
      value = result.variance > 0 ? std::max(value / result.variance, 1e-4) : 1;
    }
  }
  return result;
}

}  // namespace normprod::denoising
