// The inputs and outputs of training/denoise/field_network.py.

#include "denoise/learned/field_network.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core/hal/hal.hpp>

#include "denoise/haar_pyramid.h"
#include "network/network.h"

namespace normprod::denoising {
namespace {

using network::FeatureMap;

/// Of a pixel. Edges come in pairs, to the right and down: weights for brightness and for colour,
/// and the expected differences of three planes.
enum Output { precision, deviation, weights, differences = weights + 4, outputs = differences + 6 };
constexpr float most_precision = 8;
constexpr float least_precision = 0.004F;
constexpr float most_weight = 32;
/// Details and differences are counted in so many deviations of the noise.
constexpr float detail_unit = 4;
/// The network cannot tell how large a very large step is. Only an impulse is worth such a move.
constexpr float reach = 64;
constexpr float reach_of_impulses = 1e6F;
/// The network predicts the scale of Student's t. This many are a deviation, of which two cover
/// 95%.
constexpr float scales_per_deviation = 1.15F;
/// Real noise is never quite what was simulated, unless it is white and Gaussian.
constexpr float doubt_of_real_noise = 1.22F;

const network::Network& field_network() {
  static constexpr char file[] =
#include "field.bin.inc"
      ;
  static const network::Network loaded({file, sizeof file - 1});
  return loaded;
}

/// Around each block: the noise's deviation in the first plane, or without noise half the mean
/// detail.
cv::Mat1f block_levels(const HaarPyramid& pyramid, const NoiseModel& noise) {
  const cv::Size blocks = pyramid.size(HaarPyramid::levels);
  if (noise.noiseless) {
    const cv::Mat1f detail = plane_of(pyramid.size(1), [&](int y, int x) {
      const auto details = pyramid.details(1, 0, y, x);
      return (std::abs(details[0]) + std::abs(details[1]) + std::abs(details[2])) / 6;
    });
    return cv::max(blurred(resized(detail, blocks), 3), 0.05 * noise.unit);
  }
  const cv::Mat1f brightness = pyramid.brightness(HaarPyramid::levels);
  cv::Mat1f levels = blurred(
      plane_of(blocks,
               [&](int y, int x) { return noise.variance(brightness(y, x)) / square(noise.unit); }),
      1);
  cv::sqrt(levels, levels);
  return levels * (noise.in_brightness * noise.unit);
}

std::vector<FeatureMap> inputs_of(const HaarPyramid& pyramid, const cv::Mat1f& levels,
                                  const NoiseModel& noise, bool expects_impulses) {
  std::vector<FeatureMap> inputs;
  for (int size = 1; size <= HaarPyramid::levels; ++size) {
    const cv::Mat1f level = resized(levels, pyramid.size(size));
    inputs.push_back(pyramid.features(size, [&](int y, int x) {
      return [scale = 1 / (detail_unit * level(y, x))](float detail) { return scale * detail; };
    }));
  }
  const std::array traits{
      FeatureMap::input(noise.spectrum.colour), FeatureMap::input(noise.spectrum.coarseness),
      FeatureMap::input(noise.spectrum.colour_coarseness),
      FeatureMap::input(expects_impulses ? 1 : 0), FeatureMap::input(noise.noiseless ? 1 : 0)};
  FeatureMap& finest = inputs[0];
  tbb::parallel_for(0, finest.size().height, [&](int y) {
    for (int x = 0; x < finest.size().width; ++x) {
      std::ranges::copy(traits, finest.at(y, x) + HaarPyramid::first_state + HaarPyramid::states);
    }
  });
  return inputs;
}

/// The network's outputs for one row of the picture, each as a row of floats.
class OutputRow {
 public:
  OutputRow(const FeatureMap& map, cv::Point first, int width)
      : numbers_(map.at(first.y / 2, 0) + std::ptrdiff_t{first.y % 2} * 2 * outputs),
        unit_(map.unit()),
        left_(first.x),
        width_(width) {}

  void read(int output, float factor, float term, float* __restrict row) const {
    for (int x = 0; x < width_; ++x) {
      const std::size_t column = left_ + x;
      const std::size_t pixel = column / 2 * 4 + column % 2;
      row[x] = factor * unit_ * numbers_[pixel * outputs + output] + term;
    }
  }

  void read_exp(int output, float factor, float term, float* row) const {
    constexpr float most_exponent = 30;
    read(output, factor, term, row);
    for (int x = 0; x < width_; ++x) row[x] = std::min(row[x], most_exponent);
    cv::hal::exp32f(row, row, width_);
  }

  void read_logistic(int output, float most, float* row) const {
    read_exp(output, -2, 2, row);
    for (int x = 0; x < width_; ++x) row[x] = most / (1 + row[x]);
  }

 private:
  const std::int16_t* numbers_;
  float unit_;
  int left_;
  int width_;
};

}  // namespace

std::optional<Field> predict_field(const Observation& seen, const NoiseModel& noise,
                                   const Prediction& wanted, const Progress& progress) {
  const cv::Size size = seen.size();
  const cv::Point shift = wanted.shift;
  const auto whole_blocks = [](int length) { return cv::alignSize(length, network_block); };
  const HaarPyramid pyramid(seen, cv::Rect(-shift.x, -shift.y, whole_blocks(size.width + shift.x),
                                           whole_blocks(size.height + shift.y)));
  const cv::Mat1f blocks = block_levels(pyramid, noise);
  const std::vector<FeatureMap> outputs =
      field_network().run(inputs_of(pyramid, blocks, noise, wanted.expects_impulses), progress);
  if (outputs.empty()) return std::nullopt;

  const Planes& planes = pyramid.planes(0);
  const cv::Mat1f levels = resized(blocks, pyramid.size(0))({shift, size});
  const auto per_unit = static_cast<float>(1 / noise.unit);
  const float furthest = wanted.expects_impulses ? reach_of_impulses : reach;
  const float doubt =
      noise.found.correlated || noise.found.depends_on_level ? doubt_of_real_noise : 1;
  Field field(size, planes.size());
  if (wanted.with_deviation) field.deviation.create(size);
  tbb::parallel_for(0, size.height, [&](int y) {
    const OutputRow row(outputs.front(), {shift.x, shift.y + y}, size.width);
    const std::size_t first = static_cast<std::size_t>(y) * size.width;
    const float* level = levels[y];

    float* precisions = &field.precisions[first];
    row.read_logistic(precision, most_precision, precisions);
    for (int x = 0; x < size.width && seen.has_gaps; ++x) {
      const auto lacks = [&](const cv::Mat1f& colour) { return std::isnan(colour(y, x)); };
      if (std::ranges::all_of(seen.samples, lacks)) precisions[x] = 0;
    }
    for (int x = 0; x < size.width; ++x) precisions[x] += least_precision;

    for (int way = 0; way < 2; ++way) {
      const std::size_t edge = way * field.precisions.size() + first;
      for (int k = 0; k < std::ssize(field.edge_weights); ++k) {
        row.read_logistic(weights + 2 * k + way, most_weight * wanted.weight,
                          &field.edge_weights[k][edge]);
      }
      for (int c = 0; c < std::ssize(planes); ++c) {
        float* steps = &field.steps[c][edge];
        row.read(differences + 2 * c + way, detail_unit, 0, steps);
        // The last column's and the last row's edges are unused.
        if (way == 1 && y + 1 == size.height) continue;
        const float* own = &planes[c](shift.y + y, shift.x);
        const float* next = way == 0 ? own + 1 : own + planes[c].step1();
        for (int x = 0; x < size.width - 1 + way; ++x) {
          const float step = steps[x] - (next[x] - own[x]) / level[x];
          steps[x] = std::min(furthest, std::max(-furthest, step)) * (level[x] * per_unit);
        }
      }
    }

    if (!wanted.with_deviation) return;
    float* deviations = field.deviation[y];
    row.read_exp(deviation, 1, std::log(scales_per_deviation * doubt) - 1, deviations);
    for (int x = 0; x < size.width; ++x) deviations[x] *= level[x];
  });
  return field;
}

}  // namespace normprod::denoising
