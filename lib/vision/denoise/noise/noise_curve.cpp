#include "denoise/noise/noise_curve.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <opencv2/core.hpp>

namespace normprod::denoising {
namespace {

/// Variances that differ by less than this factor count as one.
constexpr float same_variance = 1.6F;
/// The median relative error up to which a straight line fits.
constexpr float line_tolerance = 0.08F;
constexpr float camera_spread = 2.0F;

std::vector<LevelNoise> without_texture(std::span<const LevelNoise> levels) {
  std::vector<double> redness;
  for (const LevelNoise& level : levels) redness.push_back(level.redness);
  const double limit = 1.35 * std::max(1.0, quantile(redness, 0.25));
  std::vector<LevelNoise> kept;
  std::ranges::copy_if(levels, std::back_inserter(kept),
                       [&](const LevelNoise& level) { return level.redness <= limit; });
  return kept;
}

std::vector<double> variances_of(std::span<const LevelNoise> levels) {
  std::vector<double> variances;
  for (const LevelNoise& level : levels) variances.push_back(level.variance);
  return variances;
}

NoiseCurve curve_through(NoiseCurve::Shape shape, Polyline variance,
                         std::span<const LevelNoise> levels) {
  NoiseCurve curve{shape, std::move(variance)};
  for (const LevelNoise& level : levels)
    curve.typical += curve.variance(level.level) / levels.size();
  return curve;
}

NoiseCurve free_curve(std::span<const LevelNoise> levels) {
  Polyline line;
  for (const LevelNoise& level : levels) {
    if (!line.x.empty() && level.level <= line.x.back()) continue;
    line.x.push_back(level.level);
    line.y.push_back(level.variance);
  }
  return curve_through(NoiseCurve::Shape::free, line, levels);
}

struct Line {
  double origin;
  double height;
  double slope;

  double operator()(double level) const { return height + slope * (level - origin); }
};

/// Least squares in relative errors.
Line fit_line(std::span<const LevelNoise> levels, ValueRange range) {
  cv::Matx22d normal;
  cv::Vec2d right;
  const double unit = levels.front().variance;
  for (const LevelNoise& level : levels) {
    const cv::Vec2d row =
        cv::Vec2d(1, (level.level - range.low) / range.span()) * (unit / level.variance);
    normal += row * row.t();
    right += row;
  }
  const cv::Vec2d line = normal.solve(right, cv::DECOMP_SVD) * unit;
  return {range.low, line[0], line[1] / range.span()};
}

}  // namespace

void NoiseCurve::scale(double factor) {
  for (double& value : variance.y) value *= factor;
  typical *= factor;
}

NoiseCurve constant_curve(double variance) {
  return {NoiseCurve::Shape::constant, {{0}, {variance}}, variance};
}

NoiseCurve constant_curve(std::span<const LevelNoise> levels) {
  return constant_curve(quantile(variances_of(without_texture(levels)), 0.35));
}

NoiseCurve photon_curve(std::span<const LevelNoise> levels, ValueRange range) {
  const Line line = fit_line(without_texture(levels), range);
  if (!(line.slope > 0)) return constant_curve(levels);
  // The slope is one photon's worth. Anscombe's 3/8 of its square stabilises low counts best.
  const double lift =
      std::max({0.375 * square(line.slope), 1e-8 * line(range.high)}) - line(range.low);
  const auto variance = [&](double level) { return line(level) + std::max(lift, 0.0); };
  return curve_through(NoiseCurve::Shape::photon,
                       {{range.low, range.high}, {variance(range.low), variance(range.high)}},
                       levels);
}

NoiseCurve white_noise_curve(std::span<const LevelNoise> levels, ValueRange range) {
  const std::vector<LevelNoise> flat = without_texture(levels);
  const auto [least, most] = std::ranges::minmax(variances_of(flat));
  if (flat.size() < 3 || most < same_variance * least) return constant_curve(levels);

  const Line line = fit_line(flat, range);
  std::vector<double> errors;
  errors.reserve(flat.size());
  for (const LevelNoise& level : flat)
    errors.push_back(std::abs(line(level.level) / level.variance - 1));
  if (line.slope > 0 && quantile(errors, 0.5) < line_tolerance &&
      quantile(errors, 1) < 4 * line_tolerance) {
    return photon_curve(levels, range);
  }
  return most < square(same_variance) * least ? constant_curve(levels) : free_curve(flat);
}

NoiseCurve camera_noise_curve(std::span<const LevelNoise> levels, ValueRange /*range*/) {
  std::vector<double> variances;
  for (const LevelNoise& level : levels)
    variances.push_back(level.variance * std::sqrt(level.redness));
  const double middle = quantile(variances, 0.4);
  std::vector<LevelNoise> smooth(levels.begin(), levels.end());
  for (std::size_t k = 0; k < smooth.size(); ++k) {
    const double around = quantile({variances[k == 0 ? 0 : k - 1], variances[k],
                                    variances[std::min(k + 1, variances.size() - 1)]},
                                   0.5);
    smooth[k].variance = std::clamp(around, middle / camera_spread, middle * camera_spread);
  }
  return free_curve(smooth);
}

}  // namespace normprod::denoising
