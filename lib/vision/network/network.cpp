#include "network/network.h"

#include <normprod/core/require.h>
#include <tbb/parallel_for.h>

#include <bit>
#include <cstring>
#include <utility>

namespace normprod::network {
namespace {

static_assert(std::endian::native == std::endian::little, "as the weights files are");

template <class T>
void take(std::span<const char>& file, T* into, std::size_t count) {
  require<std::logic_error>(count * sizeof(T) <= file.size(), "a weights file is cut short");
  std::memcpy(into, file.data(), count * sizeof(T));
  file = file.subspan(count * sizeof(T));
}

/// Memory that maps have given back. Touching fresh pages would cost a tenth of the time.
class Spares {
 public:
  void keep(FeatureMap map) { spares_.push_back(std::move(map).release()); }

  Buffer<std::int16_t> take(std::size_t count) {
    std::ranges::sort(spares_, {}, &Buffer<std::int16_t>::capacity);
    const auto fit = std::ranges::lower_bound(spares_, count, {}, &Buffer<std::int16_t>::capacity);
    if (fit == spares_.end()) return {};
    Buffer<std::int16_t> memory = std::move(*fit);
    spares_.erase(fit);
    return memory;
  }

 private:
  std::vector<Buffer<std::int16_t>> spares_;
};

}  // namespace

Network::Network(std::span<const char> file) {
  while (!file.empty()) {
    Layer& layer = layers_.emplace_back();
    take(file, &layer.shape, 1);
    const std::size_t outputs = layer.shape.outputs();
    layer.factors.resize(outputs);
    layer.biases.resize(outputs);
    layer.weights.resize(outputs * layer.shape.taps());
    take(file, layer.factors.data(), outputs);
    take(file, layer.biases.data(), outputs);
    take(file, layer.weights.data(), layer.weights.size());
  }
}

std::vector<FeatureMap> Network::run(std::vector<FeatureMap> inputs,
                                     const Progress& progress) const {
  std::vector<FeatureMap> maps = std::move(inputs);
  Spares spares;
  for (auto layer = layers_.begin(); layer != layers_.end(); ++layer) {
    if (!progress.advance(1.0 * (layer - layers_.begin()) / layers_.size())) return {};
    const Layer::Shape& shape = layer->shape;
    const FeatureMap& source = maps.at(shape.source);
    const FeatureMap* skip = shape.skip < 0 ? nullptr : &maps.at(shape.skip);
    const cv::Size places = source.size() / shape.stride();
    const Extent extent{places * shape.upscale,
                        source.depth() / shape.stride_depth() * shape.upscale_depth};
    require<std::logic_error>(source.channels() == shape.source_channels &&
                                  (skip == nullptr || (skip->size() == extent.size &&
                                                       skip->channels() == shape.channels)),
                              "a network's inputs do not fit its layers");
    FeatureMap result(extent, shape.channels, shape.unit,
                      spares.take(FeatureMap::count_for(extent, shape.channels)));
    tbb::parallel_for(0, places.height,
                      [&](int y) { convolve_row(*layer, source, skip, y, result); });
    maps.push_back(std::move(result));

    for (const int used : {shape.source, shape.skip}) {
      const auto reads = [&](const Layer& later) {
        return later.shape.source == used || later.shape.skip == used;
      };
      if (used >= 0 && std::none_of(layer + 1, layers_.end(), reads)) {
        spares.keep(std::exchange(maps[used], {}));
      }
    }
  }
  std::erase_if(maps, [](const FeatureMap& map) { return map.channels() == 0; });
  return maps;
}

}  // namespace normprod::network
