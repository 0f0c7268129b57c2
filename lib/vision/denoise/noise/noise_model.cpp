#include "denoise/noise/noise_model.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "denoise/noise/drawings.h"
#include "denoise/noise/noise_curve.h"

namespace normprod::denoising {
namespace {

constexpr int least_side = 8;
/// Between these shares of cells that look noisy, the noise that they show is phased in.
constexpr double surely_clean = 0.08;
constexpr double surely_noisy = 0.38;
/// Past this share of the noisy ones, it has one level, whatever texture suggests.
constexpr double surely_gaussian = 0.6;
/// Noise with less coarseness than this is white.
constexpr float least_coarseness = 0.15F;
/// Fitted on real cameras. Fine texture inflates the coarseness that the network finds in their
/// noise, and they leave more noise in detail than in the flat cells that it trusts.
constexpr float coarseness_of_texture = 0.5F;
constexpr double above_flat_cells = 1.32;
/// In 8 bits, white noise around this deviation is as likely the picture's own grain, and half
/// stays.
constexpr double grain_levels = 3;
/// Beside impulses or holes, noise under this share of the contrast, or of an 8-bit range, stays
/// whole.
constexpr double grain_of_contrast = 0.1;
constexpr double grain_of_range = 0.022;
/// Below this share of the range, noise is lost in the rounding of floats.
constexpr double least_noise = 1e-7;

NoiseSpectrum pooled_spectrum(const std::vector<Cell>& cells, std::size_t colours) {
  const auto pooled = [&](float NoiseSpectrum::*trait) {
    return static_cast<float>(
        mean_over(cells, [&](const Cell& cell) { return cell.weight() * cell.spectrum.*trait; }) /
        mean_over(cells, &Cell::weight));
  };
  if (colours == 1) return {.coarseness = pooled(&NoiseSpectrum::coarseness)};
  return {pooled(&NoiseSpectrum::colour), pooled(&NoiseSpectrum::coarseness),
          pooled(&NoiseSpectrum::colour_coarseness)};
}

/// Fills in the kind, the spectrum and the variance. Returns the deviation, if the cells are noisy.
double pool_cells(const std::vector<Cell>& cells, std::size_t colours,
                  const DenoiseOptions& options, NoiseModel& model) {
  const bool says_gaussian = options.noise == NoiseKind::gaussian;
  if (!says_gaussian) model.spectrum = pooled_spectrum(cells, colours);
  model.found.correlated =
      std::max(model.spectrum.coarseness, model.spectrum.colour_coarseness) > least_coarseness;
  const double noisy = mean_over(cells, &Cell::noisy);
  if (2 * mean_over(cells, &Cell::photons) > noisy) model.found.kind = NoiseKind::poisson;
  const bool plain = model.found.kind == NoiseKind::gaussian && !model.found.correlated;
  if (plain) model.spectrum = {};
  const bool of_camera = model.found.correlated && model.found.kind == NoiseKind::gaussian;
  float& coarseness = model.spectrum.coarseness;
  if (of_camera) coarseness -= std::clamp(coarseness / 2, 0.0F, coarseness_of_texture);
  if (colours > 1)
    model.in_brightness = std::sqrt(3 / (1 + 2 * std::exp(2 * model.spectrum.colour)));

  const bool uniform = says_gaussian || (!options.noise && mean_over(cells, &Cell::gaussian) >
                                                               surely_gaussian * noisy);
  model.variance = noise_curve(cells, uniform);
  model.variance.scale(square((of_camera ? above_flat_cells : 1) / model.in_brightness));
  model.found.depends_on_level = model.variance.x.size() > 1;
  return std::sqrt(
      mean_over(cells, [&](const Cell& cell) { return model.variance(cell.brightness); }));
}

/// A deviation, but from quantiles: a few bright stars must not make the sky's noise look faint.
double contrast_of(const Planes& colours) {
  constexpr std::size_t stride = 7;
  constexpr double tail = 0.16;
  double contrast = 0;
  for (const cv::Mat1f& plane : colours) {
    std::vector<float> values;
    for (std::size_t k = 0; k < plane.total(); k += stride) values.push_back(plane(k));
    const auto skipped = static_cast<std::ptrdiff_t>(tail * values.size());
    const auto quantile = [&](auto place) {
      std::ranges::nth_element(values, place);
      return double{*place};
    };
    const double low = quantile(values.begin() + skipped);
    contrast += (quantile(values.end() - 1 - skipped) - low) / 2 / colours.size();
  }
  return contrast;
}

/// The share of the deviation found that is to be removed. The rest is the picture's own.
double unwanted_share(double sigma, const std::vector<Cell>& cells, const Observation& seen,
                      bool in_bytes, const NoiseModel& model) {
  if (seen.has_gaps || model.impulses.random > 0) {
    const double grain = std::max(grain_of_contrast * contrast_of(seen.filled),
                                  in_bytes ? grain_of_range * model.range.span() : 0);
    if (sigma < grain && model.found.kind != NoiseKind::poisson) return 0;
  }
  const double noisy = mean_over(cells, &Cell::noisy);
  const double belief =
      std::clamp((noisy - surely_clean) / (surely_noisy - surely_clean), 0.0, 1.0);
  const bool may_be_grain =
      in_bytes && model.found.kind == NoiseKind::gaussian && seen.samples.size() == 1;
  return belief / (1 + (may_be_grain ? std::pow(grain_levels / sigma, 4) : 0));
}

Clipping clipping_of(const Observation& seen) {
  const auto piled_up = [&](float end) {
    return std::ranges::any_of(seen.samples, [&](const cv::Mat1f& plane) {
      return cv::countNonZero(plane == end) > 2 + plane.total() / 5000.0;
    });
  };
  return {piled_up(seen.range.low), piled_up(seen.range.high)};
}

void name_noise(const DenoiseOptions& options, NoiseModel& model) {
  Noise& found = model.found;
  if (model.noiseless) found = {};
  found.sigma = model.noiseless ? 0 : model.unit;
  found.salt_and_pepper = model.impulses.pepper + model.impulses.salt;
  found.random_impulses = model.impulses.random;
  if (found.salt_and_pepper + found.random_impulses > 0) {
    found.kind = model.noiseless ? NoiseKind::impulse : NoiseKind::mixed;
  }
  found.kind = options.noise.value_or(found.kind);
}

}  // namespace

NoiseModel measure_noise(const cv::Mat& image, const DenoiseOptions& options) {
  NoiseModel model{.range = value_range(image, options.mask)};
  Observation seen(representative_samples(image, options.mask), model.range);
  const bool sigma_says_all =
      options.sigma && options.noise.value_or(NoiseKind::gaussian) == NoiseKind::gaussian;
  Cells cells;
  if (!sigma_says_all && std::min(image.cols, image.rows) >= least_side)
    cells = measure_cells(seen);

  const bool impulsive = options.noise == NoiseKind::impulse || options.noise == NoiseKind::mixed;
  if (!cells.all.empty() && (impulsive || !options.noise)) {
    model.impulses = find_impulses(cells, seen, impulsive);
    if (model.impulses.pepper + model.impulses.salt > 0) {
      seen = model.observe(seen.samples);
      cells = measure_cells(seen);
    }
  }

  if (!cells.all.empty() && !options.noise) clear_drawn_cells(seen, cells);
  std::erase_if(cells.all, [](const Cell& cell) { return !(cell.weight() > 0); });
  model.measured = cells.size.area() > 0 || options.sigma || model.range.span() == 0;
  double sigma = 0;
  if (!cells.all.empty() && options.noise != NoiseKind::impulse) {
    sigma = pool_cells(cells.all, seen.samples.size(), options, model);
  }
  if (sigma == 0) model.variance = {{0}, {1}};
  model.unit = options.strength * options.sigma.value_or(sigma);
  if (sigma > 0 && !options.sigma && !options.noise) {
    model.unit *= unwanted_share(sigma, cells.all, seen, image.depth() == CV_8U, model);
  }

  model.noiseless = model.unit <= least_noise * model.range.span();
  if (model.noiseless) {
    const double contrast = std::max(contrast_of(seen.filled), 0.01 * model.range.span());
    model.unit = contrast > 0 ? grain_of_contrast * contrast : 1;
    model.variance = {{0}, {square(model.unit)}};
    model.spectrum = {};
  } else {
    model.variance.scale(square(model.unit / (sigma > 0 ? sigma : 1)));
    // Zero photons are a count like any other, and a camera's noise is averaged with its clipping.
    const bool counts = options.noise.value_or(model.found.kind) == NoiseKind::poisson;
    if (!counts && !model.found.correlated) model.clipping = clipping_of(seen);
  }
  name_noise(options, model);
  return model;
}

}  // namespace normprod::denoising
