#include "network/convolution.h"

#include "catch.h"
#include "each_instruction_set.h"

using namespace normprod::network;

namespace {

FeatureMap random_map(cv::RNG& random, cv::Size size, int channels, float unit) {
  FeatureMap map(size, channels, unit);
  for (int y = 0; y < size.height; ++y) {
    std::generate(map.at(y, 0), map.at(y, size.width),
                  [&] { return random.uniform(-32767, 32768); });
  }
  return map;
}

/// Its weights weigh as much as the format allows, and some results saturate.
Layer random_layer(cv::RNG& random, const Layer::Shape& shape) {
  Layer layer{shape};
  const int most = UINT16_MAX / shape.taps();
  for (int output = 0; output < shape.outputs(); ++output) {
    layer.factors.push_back(random.uniform(0.0F, 2e-4F));
    layer.biases.push_back(random.uniform(-1e3F, 1e3F));
    for (int tap = 0; tap < shape.taps(); ++tap) {
      layer.weights.push_back(static_cast<std::int16_t>(random.uniform(-most, most + 1)));
    }
  }
  return layer;
}

double plain_result(const Layer& layer, const FeatureMap& source, const FeatureMap* skip, int y,
                    int x, int channel) {
  const Layer::Shape& shape = layer.shape;
  const int up = shape.upscale;
  const int output = (y % up * up + x % up) * shape.channels + channel;
  const cv::Point corner =
      cv::Point(x / up, y / up) * shape.stride() - cv::Point(1, 1) * (shape.kernel == 3 ? 1 : 0);
  double sum = 0;
  for (int tap = 0; tap < shape.taps(); ++tap) {
    const int place = tap / shape.source_channels;
    const cv::Point at = corner + cv::Point(place % shape.kernel, place / shape.kernel);
    if (!at.inside({{}, source.size()})) continue;
    sum += layer.weights[(tap / 2 * shape.outputs() + output) * 2 + tap % 2] *
           source.at(at.y, at.x)[tap % shape.source_channels];
  }
  sum = sum * layer.factors[output] + layer.biases[output];
  if (skip != nullptr) sum += skip->value(y, x, channel) / shape.unit;
  return std::clamp<double>(sum, shape.rectified != 0 ? 0 : -INT16_MAX, INT16_MAX);
}

}  // namespace

TEST_CASE("a layer gives what plain loops over doubles give, to within rounding") {
  cv::RNG random(1);
  for (int round = 0; round < 36; ++round) {
    const Layer layer = random_layer(random, {.source_channels = 16 * random.uniform(1, 3),
                                              .channels = 16 * (1 + round / 3 % 4),
                                              .kernel = 1 + round % 3,
                                              .upscale = random.uniform(1, 3),
                                              .rectified = random.uniform(0, 2),
                                              .unit = 0.5F});
    const Layer::Shape& shape = layer.shape;
    const cv::Size places(random.uniform(1, 14), random.uniform(1, 3));
    const FeatureMap source = random_map(random, places * shape.stride(), shape.source_channels, 1);
    const FeatureMap added = random_map(random, places * shape.upscale, shape.channels, 0.2F);
    const FeatureMap* skip = round % 2 == 0 ? &added : nullptr;
    std::vector<double> expected;
    for (int k = 0; k < added.size().area() * shape.channels; ++k) {
      const int pixel = k / shape.channels;
      const int width = added.size().width;
      expected.push_back(
          plain_result(layer, source, skip, pixel / width, pixel % width, k % shape.channels));
    }

    for_each_instruction_set([&] {
      FeatureMap result(added.size(), shape.channels, shape.unit);
      for (int y = 0; y < places.height; ++y) convolve_row(layer, source, skip, y, result);
      const int row = result.size().width * shape.channels;
      double error = 0;
      for (int k = 0; k < std::ssize(expected); ++k) {
        const int found = result.at(k / row, 0)[k % row];
        error = std::max(error, std::abs(found - expected[k]));
      }
      CHECK(error < 0.52);
      CHECK(*result.at(0, result.size().width) == 0);  // The border, which the next layer reads.
    });
  }
}
