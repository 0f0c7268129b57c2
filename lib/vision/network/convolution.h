#pragma once

#include <vector>

#include "network/feature_map.h"

namespace normprod::network {

/// Convolves the map `source`, adds the map `skip`, and rectifies. Maps are numbered in order: the
/// network's inputs, then each layer's result. training/network.py has the same layer in floats.
struct Layer {
  /// In the order of the weights file.
  struct Shape {
    std::int32_t source;
    /// −1 for none. A map of one slice is added to every slice.
    std::int32_t skip;
    std::int32_t source_channels;
    /// A multiple of 16.
    std::int32_t channels;
    /// 1 or 3 keeps the size, and 2 halves it.
    std::int32_t kernel;
    /// Each place gives this many pixels each way.
    std::int32_t upscale;
    /// The same two, across the slices.
    std::int32_t kernel_depth = 1;
    std::int32_t upscale_depth = 1;
    std::int32_t rectified;
    /// Of the result.
    float unit;

    int stride() const { return kernel % 2 == 0 ? kernel : 1; }
    int stride_depth() const { return kernel_depth % 2 == 0 ? kernel_depth : 1; }
    int outputs() const { return channels * upscale * upscale * upscale_depth; }
    int taps() const { return kernel_depth * kernel * kernel * source_channels; }
  } shape;

  /// For each output: what takes its sum to the result's units, and what is then added.
  std::vector<float> factors;
  std::vector<float> biases;
  /// [pair of taps][output][tap of the pair]. An output's weights weigh under 2¹⁶ together, so that
  /// no sum can overflow 32 bits.
  Buffer<std::int16_t> weights;
};

/// One row of places, in every slice. Results saturate. `skip` may be null.
void convolve_row(const Layer& layer, const FeatureMap& source, const FeatureMap* skip, int y,
                  FeatureMap& result);

}  // namespace normprod::network
