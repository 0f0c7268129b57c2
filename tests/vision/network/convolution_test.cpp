#include "network/convolution.h"

#include "catch.h"
#include "each_instruction_set.h"

using namespace normprod::network;

namespace {

FeatureMap random_map(cv::RNG& random, Extent extent, int channels, float unit) {
  FeatureMap map(extent, channels, unit);
  for (int z = 0; z < extent.depth; ++z) {
    for (int y = 0; y < extent.size.height; ++y) {
      std::generate(map.at(y, 0, z), map.at(y, extent.size.width, z),
                    [&] { return random.uniform(-32767, 32768); });
    }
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

double plain_result(const Layer& layer, const FeatureMap& source, const FeatureMap* skip,
                    cv::Point3i pixel, int channel) {
  const Layer::Shape& shape = layer.shape;
  const auto [x, y, z] = pixel;
  const int up = shape.upscale;
  const int output =
      ((z % shape.upscale_depth * up + y % up) * up + x % up) * shape.channels + channel;
  const cv::Point corner =
      cv::Point(x / up, y / up) * shape.stride() - cv::Point(1, 1) * (shape.kernel == 3 ? 1 : 0);
  const int front =
      z / shape.upscale_depth * shape.stride_depth() - (shape.kernel_depth == 3 ? 1 : 0);
  double sum = 0;
  for (int tap = 0; tap < shape.taps(); ++tap) {
    const int place = tap / shape.source_channels;
    const cv::Point at =
        corner + cv::Point(place % shape.kernel, place / shape.kernel % shape.kernel);
    const int slice = front + place / shape.kernel / shape.kernel;
    if (!at.inside({{}, source.size()}) || slice < 0 || slice >= source.depth()) continue;
    sum += layer.weights[(tap / 2 * shape.outputs() + output) * 2 + tap % 2] *
           source.at(at.y, at.x, slice)[tap % shape.source_channels];
  }
  sum = sum * layer.factors[output] + layer.biases[output];
  if (skip != nullptr)
    sum += skip->unit() * skip->at(y, x, skip->depth() > 1 ? z : 0)[channel] / shape.unit;
  return std::clamp<double>(sum, shape.rectified != 0 ? 0 : -INT16_MAX, INT16_MAX);
}

}  // namespace

TEST_CASE("a layer gives what plain loops over doubles give, to within rounding") {
  cv::RNG random(1);
  for (int round = 0; round < 48; ++round) {
    const Layer layer = random_layer(random, {.source_channels = 8 * random.uniform(2, 5),
                                              .channels = 16 * (1 + round / 3 % 4),
                                              .kernel = 1 + round % 3,
                                              .upscale = random.uniform(1, 3),
                                              .kernel_depth = random.uniform(1, 4),
                                              .upscale_depth = random.uniform(1, 3),
                                              .rectified = random.uniform(0, 2),
                                              .unit = 0.5F});
    const Layer::Shape& shape = layer.shape;
    const cv::Size places(random.uniform(1, 14), random.uniform(1, 3));
    const int slices = random.uniform(1, 4);
    const FeatureMap source = random_map(
        random, {places * shape.stride(), slices * shape.stride_depth()}, shape.source_channels, 1);
    const Extent extent{places * shape.upscale, slices * shape.upscale_depth};
    const FeatureMap added =
        random_map(random, {extent.size, round % 4 == 0 ? 1 : extent.depth}, shape.channels, 0.2F);
    const FeatureMap* skip = round % 2 == 0 ? &added : nullptr;
    const auto pixel = [size = extent.size, channels = shape.channels](int k) {
      return cv::Point3i(k / channels % size.width, k / channels / size.width % size.height,
                         k / channels / size.area());
    };
    std::vector<double> expected(extent.size.area() * extent.depth * shape.channels);
    for (int k = 0; k < std::ssize(expected); ++k)
      expected[k] = plain_result(layer, source, skip, pixel(k), k % shape.channels);

    for_each_instruction_set([&] {
      FeatureMap result(extent, shape.channels, shape.unit);
      for (int y = 0; y < places.height; ++y) convolve_row(layer, source, skip, y, result);
      double error = 0;
      for (int k = 0; k < std::ssize(expected); ++k) {
        const auto [x, y, z] = pixel(k);
        error = std::max(error, std::abs(result.at(y, x, z)[k % shape.channels] - expected[k]));
      }
      CHECK(error < 0.52);
      CHECK(*result.at(0, result.size().width) == 0);  // The border, which the next layer reads.
      CHECK(*result.at(-1, 0, extent.depth - 1) == 0);
    });
  }
}
