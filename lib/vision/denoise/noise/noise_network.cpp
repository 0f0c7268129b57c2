// The inputs and outputs of training/denoise/noise_network.py.

#include "denoise/noise/noise_network.h"

#include <cmath>

#include "denoise/fill.h"
#include "denoise/haar_pyramid.h"
#include "network/network.h"

namespace normprod::denoising {
namespace {

using network::FeatureMap;

enum Output { level, doubt, spectrum, impulses = spectrum + 3, kinds = impulses + 3 };
constexpr float usual_impulse_logit = -4;
constexpr float least_present_share = 0.25F;

const network::Network& noise_network() {
  static constexpr char weights[] =
#include "noise.bin.inc"
      ;
  static const network::Network loaded({weights, sizeof weights - 1});
  return loaded;
}

/// Roots keep faint noise in sight beside bright stars.
float signed_root(float value) { return std::copysign(std::sqrt(std::abs(value)), value); }

/// Each cell is measured in a unit of its own. This is its root.
cv::Mat1f root_units(const HaarPyramid& pyramid, cv::Size cells) {
  return resized(plane_of(pyramid.size(1),
                          [&](int y, int x) {
                            const auto details = pyramid.details(1, 0, y, x);
                            return (std::sqrt(std::abs(details[0])) +
                                    std::sqrt(std::abs(details[1])) +
                                    std::sqrt(std::abs(details[2]))) /
                                   3;
                          }),
                 cells);
}

cv::Mat1f above_neighbours(const cv::Mat1f& cells) {
  return plane_of(cells.size(), [&](int y, int x) {
    float sum = 0;
    for (int k = 0; k < 9; ++k) {
      sum += cells(y, x) - cells(std::clamp(y + k / 3 - 1, 0, cells.rows - 1),
                                 std::clamp(x + k % 3 - 1, 0, cells.cols - 1));
    }
    return sum / 9;
  });
}

std::vector<FeatureMap> inputs_of(const HaarPyramid& pyramid, const cv::Mat1f& roots) {
  const cv::Mat1f scales =
      plane_of(roots.size(), [&](int y, int x) { return 1 / (roots(y, x) + 1e-30F); });
  std::vector<FeatureMap> inputs;
  for (const int size : {1, 2}) {
    inputs.push_back(pyramid.features(size, [&](int y, int x) {
      const float scale =
          scales((y << size) / Cell::side, (x << size) / Cell::side) / std::sqrt(1.0F * size);
      return [scale](float detail) { return scale * signed_root(detail); };
    }));
  }

  const Planes contrasts{
      above_neighbours(roots.mul(roots)),
      above_neighbours(resized(pyramid.planes(HaarPyramid::levels)[0] / 8, roots.size()))};
  FeatureMap& map = inputs.emplace_back(roots.size(), 16);
  for (int k = 0; k < roots.size().area(); ++k) {
    std::int16_t* channels = map.at(k / roots.cols, k % roots.cols);
    for (int c = 0; c < map.channels(); ++c) {
      channels[c] = FeatureMap::input(c < 2 ? scales(k) * signed_root(contrasts[c](k)) : 0);
    }
  }
  return inputs;
}

Cell read_cell(const FeatureMap& outputs, int y, int x, float root_unit) {
  const auto output = [&](int channel) { return outputs.value(y, x, channel); };
  const auto share = [&](int sort) {
    return 1 / (1 + std::exp(-2 * output(impulses + sort) - usual_impulse_logit));
  };
  const auto probability = [&](int kind) {
    float odds_against = 0;
    for (int k = 0; k < 4; ++k) odds_against += std::exp(output(kinds + k) - output(kinds + kind));
    return 1 / odds_against;
  };
  return {.gaussian = probability(1),
          .photons = probability(2),
          .correlated = probability(3),
          .log_level = output(level) + 2 * std::log(root_unit),
          .precision = std::exp(-2 * std::clamp(output(doubt), -5.0F, 2.0F)),
          .spectrum = {output(spectrum), output(spectrum + 1), output(spectrum + 2)},
          .pepper = share(0),
          .salt = share(1),
          .other_impulses = share(2)};
}

}  // namespace

Cells measure_cells(const Observation& seen) {
  const cv::Size size(std::max(seen.size().width / Cell::side, 1),
                      std::max(seen.size().height / Cell::side, 1));
  const cv::Rect area({}, size * Cell::side);
  const HaarPyramid pyramid(seen, area);
  const cv::Mat1f roots = root_units(pyramid, size);
  const FeatureMap outputs = std::move(noise_network().run(inputs_of(pyramid, roots)).front());

  const cv::Mat1f brightness = resized(pyramid.brightness(HaarPyramid::levels), size);
  const cv::Mat1f present =
      seen.has_gaps ? resized(presence(seen.samples[0](area & cv::Rect({}, seen.size()))), size)
                    : cv::Mat1f(size, 1);
  Cells cells{size, std::vector<Cell>(size.area())};
  for (int k = 0; k < size.area(); ++k) {
    if (roots(k) > 0 && present(k) >= least_present_share) {
      cells.all[k] = read_cell(outputs, k / size.width, k % size.width, roots(k));
    }
    cells.all[k].brightness = brightness(k);
  }
  return cells;
}

}  // namespace normprod::denoising
