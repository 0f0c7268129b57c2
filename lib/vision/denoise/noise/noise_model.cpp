#include "denoise/noise/noise_model.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "denoise/estimate/fill.h"
#include "denoise/noise/noise_curve.h"
#include "denoise/noise/noise_spectrum.h"

namespace normprod::denoising {
namespace {

/// Fewer random impulses than this are not looked for unasked.
constexpr float least_random_share = 0.005F;
/// A picture's own grain, as a share of its contrast.
constexpr float grain = 0.1F;

bool has_impulses(const Noise& noise) { return noise.salt_and_pepper + noise.random_impulses > 0; }

/// Samples with their impulses and small gaps filled in, and NaN in larger holes.
struct Repaired {
  Planes planes;
  /// The share of what is left that was filled in.
  double filled = 0;
  double contrast = 0;
};

Repaired repair(const Planes& samples, const DenoiseOptions& options, NoiseModel& model) {
  const bool asked = options.noise == NoiseKind::impulse || options.noise == NoiseKind::mixed;
  const bool sought = asked || (!options.noise && !options.sigma);
  const std::size_t colours = samples.size();
  if (sought) model.salt_and_pepper = measure_salt_and_pepper(samples, model.range);
  model.found.salt_and_pepper = model.salt_and_pepper.share();
  Planes trust = planes_of(colours, [&](std::size_t c) {
    return presence(without_salt_and_pepper(samples[c], model.range, model.salt_and_pepper));
  });
  const auto fill = [&](std::size_t c) { return fill_smoothly(samples[c], trust[c]); };
  Repaired repaired{planes_of(colours, fill)};

  const float share = sought ? measure_random_impulses(repaired.planes, model.range) : 0;
  if (share > (asked ? 0 : least_random_share)) {
    model.found.random_impulses = share;
    for (std::size_t c = 0; c < colours; ++c) {
      const cv::Mat1f& plane = repaired.planes[c];
      trust[c].setTo(0, soundness(plane, median(plane, 3), {share, model.range.span()}) < 0.5);
    }
    repaired.planes = planes_of(colours, fill);
  }

  for (std::size_t c = 0; c < colours; ++c) {
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(repaired.planes[c], mean, deviation);
    repaired.contrast += deviation[0] / colours;
    const double trusted = cv::mean(trust[c])[0];
    if (trusted == 1) continue;
    const cv::Mat kept = box_sum(trust[c], 5) > 25 * trusted / 3;
    repaired.planes[c].setTo(NAN, ~kept);
    repaired.filled += (1 - cv::mean(trust[c], kept)[0]) / colours;
  }
  return repaired;
}

Clipping clipping_of(const cv::Mat1f& plane, const NoiseCurve& curve, ValueRange range) {
  // Photon noise ends at zero by itself.
  const auto piled_up = [&](float end) {
    return curve.variance(end) > curve.typical / 4 &&
           cv::countNonZero(plane == end) > 2 + plane.total() / 5000.0;
  };
  return {piled_up(range.low), piled_up(range.high)};
}

/// The curve of each colour, from `fit(levels)`.
template <class Fit>
std::vector<NoiseCurve> fit_curves(const Planes& samples, std::span<const cv::Point> corners,
                                   ValueRange range, Fit fit) {
  std::vector<NoiseCurve> curves(samples.size());
  tbb::parallel_for(std::size_t{0}, samples.size(), [&](std::size_t c) {
    curves[c] = fit(noise_by_level(samples[c], corners, range), range);
  });
  return curves;
}

/// Sets `correlated` and the spectra, and returns each colour's curve; none if no patch will do.
/// Under `mixed`, the noise may be of any kind.
std::vector<NoiseCurve> measure_curves(const Planes& samples, NoiseKind kind, NoiseModel& model) {
  const ValueRange range = model.range;
  const std::vector<cv::Point> corners = usable_patches(samples, range, {true, true});
  if (corners.empty()) return {};
  // Filled impulses would pass for correlated noise.
  const bool any_spectrum = kind == NoiseKind::mixed && !has_impulses(model.found);
  const NoiseSpectra spectra = noise_spectra(samples, corners, range.span(), any_spectrum);
  model.spectra = spectra.spectra;
  model.found.correlated = spectra.correlated;
  model.textured = spectra.textured;
  if (spectra.crowded) {
    return {samples.size(), constant_curve(spectra.variance * square<double>(range.span()))};
  }

  if (spectra.correlated) {
    std::vector<NoiseCurve> curves = fit_curves(samples, corners, range, camera_noise_curve);
    const Planes stabilised = planes_of(samples.size(), [&](std::size_t c) {
      return Stabiliser(curves[c].variance, range, {}).forward(samples[c]);
    });
    const NoiseSpectra again = noise_spectra(stabilised, corners, 1, true);
    model.spectra = again.spectra;
    for (NoiseCurve& curve : curves) curve.scale(std::max(again.variance, 1e-4));
    return curves;
  }
  if (kind == NoiseKind::gaussian) {
    return fit_curves(samples, corners, range, [](const auto& levels, ValueRange /*range*/) {
      return constant_curve(levels);
    });
  }

  // Where photons are few, a zero is a count like any other, and not a clipped value.
  const std::vector<cv::Point> with_zeros = usable_patches(samples, range, {.high = true});
  if (kind == NoiseKind::poisson) return fit_curves(samples, with_zeros, range, photon_curve);
  if (with_zeros.size() > corners.size() * 11 / 10) {
    std::vector<NoiseCurve> curves = fit_curves(samples, with_zeros, range, white_noise_curve);
    const auto counts_photons = [&](const NoiseCurve& curve) {
      return curve.shape == NoiseCurve::Shape::photon &&
             curve.variance(range.low) <= std::max(curve.typical / 4, 0.5);
    };
    if (std::ranges::all_of(curves, counts_photons)) return curves;
  }
  return fit_curves(samples, corners, range, white_noise_curve);
}

double typical_sigma(const std::vector<NoiseCurve>& curves) {
  double sum = 0;
  for (const NoiseCurve& curve : curves) sum += curve.typical;
  return std::sqrt(sum / curves.size());
}

/// Beside impulses or holes, less noise than this is the picture's own, and stays.
double most_grain(const cv::Mat& image, const NoiseModel& model, double contrast) {
  const double texture = model.textured ? std::min(0.25 * contrast, 0.045 * model.range.span()) : 0;
  const double in_photographs = image.depth() == CV_8U ? 0.022 * model.range.span() : 0;
  return std::max({grain * contrast, texture, in_photographs});
}

NoiseKind kind_of(const NoiseModel& model, const std::vector<NoiseCurve>& curves) {
  if (has_impulses(model.found)) {
    return model.noiseless ? NoiseKind::impulse : NoiseKind::mixed;
  }
  const auto photon_curves =
      std::ranges::count(curves, NoiseCurve::Shape::photon, &NoiseCurve::shape);
  return 2 * photon_curves > std::ssize(curves) ? NoiseKind::poisson : NoiseKind::gaussian;
}

}  // namespace

NoiseModel measure_noise(const cv::Mat& image, const DenoiseOptions& options) {
  NoiseModel model{.range = value_range(image, options.mask)};
  const Repaired repaired = repair(representative_samples(image, options.mask), options, model);
  const std::size_t colours = repaired.planes.size();

  const auto set_white = [&](double variance) {
    model.spectra.resize(colours);
    for (Spectrum& spectrum : model.spectra) spectrum.fill(1);
    model.found.correlated = false;
    return std::vector(colours, constant_curve(variance));
  };

  std::vector<NoiseCurve> curves = set_white(0);
  if (options.noise != NoiseKind::impulse &&
      (!options.sigma || options.noise == NoiseKind::poisson)) {
    std::vector<NoiseCurve> measured =
        measure_curves(repaired.planes, options.noise.value_or(NoiseKind::mixed), model);
    model.measured = !measured.empty() || options.sigma || model.range.span() == 0;
    if (!measured.empty()) curves = std::move(measured);
    // Filled samples have next to no noise at high frequencies.
    for (NoiseCurve& curve : curves) curve.scale(1 / std::max(1 - repaired.filled, 0.1));
  }
  const double measured = typical_sigma(curves);
  if (options.sigma && measured == 0) {
    curves = set_white(square(*options.sigma));
  } else if (options.sigma) {
    for (NoiseCurve& curve : curves) curve.scale(square(*options.sigma / measured));
  }

  const bool inpaints =
      (has_impulses(model.found) || !options.mask.empty()) && !options.noise && !options.sigma;
  const bool only_grain = measured < most_grain(image, model, repaired.contrast);
  // Below this, noise is lost in the rounding of floats.
  model.noiseless = typical_sigma(curves) <= 1e-7 * model.range.span() || (inpaints && only_grain);
  if (model.noiseless) {
    const double contrast = std::max(repaired.contrast, 0.01 * model.range.span());
    curves = set_white(contrast > 0 ? square(grain * contrast) : 1);
  }

  model.unit = typical_sigma(curves);
  model.found.sigma = model.noiseless ? 0 : model.unit;
  model.found.kind = options.noise.value_or(kind_of(model, curves));
  for (std::size_t c = 0; c < colours; ++c) {
    const bool clips = !model.noiseless && !model.found.correlated;
    model.found.depends_on_level |= curves[c].shape != NoiseCurve::Shape::constant;
    model.stabilisers.emplace_back(
        curves[c].variance, model.range,
        clips ? clipping_of(repaired.planes[c], curves[c], model.range) : Clipping{});
  }
  return model;
}

}  // namespace normprod::denoising
