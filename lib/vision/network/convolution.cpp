#include "network/convolution.h"

#include <hwy/cache_control.h>

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "network/convolution.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Every instruction set multiplies and adds 16-bit integers about twice as fast as floats.

HWY_BEFORE_NAMESPACE();
namespace normprod::network::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<std::int32_t, 16> sums_tag;
constexpr hn::RebindToFloat<decltype(sums_tag)> floats_tag;
constexpr hn::Rebind<std::int16_t, decltype(sums_tag)> results_tag;
using Sums = hn::Vec<decltype(sums_tag)>;
constexpr int lanes = hn::MaxLanes(sums_tag);
/// As many places as leave their sums in registers.
constexpr int places = lanes == 16 ? 8 : 6;

/// Adds, for each output in the lanes, two weights times two taps.
HWY_INLINE Sums add_products(const std::int16_t* weights, const std::int16_t* taps, Sums sums) {
#if HWY_TARGET == HWY_SCALAR
  return sums + hn::Set(sums_tag, weights[0] * taps[0] + weights[1] * taps[1]);
#else
  const hn::Repartition<std::int16_t, decltype(sums_tag)> pairs_tag;
  std::int32_t pair = 0;
  std::memcpy(&pair, taps, sizeof pair);
  Sums odd = hn::Zero(sums_tag);
  const Sums even =
      hn::ReorderWidenMulAccumulate(sums_tag, hn::LoadU(pairs_tag, weights),
                                    hn::BitCast(pairs_tag, hn::Set(sums_tag, pair)), odd, odd);
  return sums + hn::RearrangeToOddPlusEven(even, odd);
#endif
}

/// The sums of some outputs, from `first` on, at the places from (y, x, z) on.
template <int vectors>
HWY_NOINLINE void sum_block(const Layer& layer, const FeatureMap& source, int y, int x, int z,
                            int first, std::int32_t* HWY_RESTRICT block) {
  const Layer::Shape& shape = layer.shape;
  const int reach = (shape.kernel - shape.stride()) / 2;
  const std::ptrdiff_t apart = std::ptrdiff_t{shape.stride()} * shape.source_channels;
  const std::ptrdiff_t weights_apart = std::ptrdiff_t{2} * shape.outputs();
  const int front = z * shape.stride_depth() - (shape.kernel_depth - shape.stride_depth()) / 2;
  const int run = shape.kernel * shape.source_channels;
  Sums sums[places * vectors];
  HWY_UNROLL(32)
  for (Sums& sum : sums) sum = hn::Zero(sums_tag);
  for (int slice = std::max(front, 0); slice < std::min(front + shape.kernel_depth, source.depth());
       ++slice) {
    const std::int16_t* weights =
        &layer.weights[(slice - front) * shape.kernel * run * shape.outputs() + 2 * first];
    for (int row = 0; row < shape.kernel; ++row) {
      const std::int16_t* taps =
          source.at(y * shape.stride() + row - reach, x * shape.stride() - reach, slice);
      for (const std::int16_t* end = taps + run; taps != end; taps += 2, weights += weights_apart) {
        HWY_UNROLL(32)
        for (int k = 0; k < places * vectors; ++k) {
          sums[k] = add_products(weights + std::ptrdiff_t{k % vectors} * 2 * lanes,
                                 taps + k / vectors * apart, sums[k]);
        }
      }
    }
  }
  HWY_UNROLL(32)
  for (std::ptrdiff_t k = 0; k < std::ptrdiff_t{places} * vectors; ++k)
    hn::StoreU(sums[k], sums_tag, block + k * lanes);
}

template <int vectors>
void convolve_in_blocks(const Layer& layer, const FeatureMap& source, const FeatureMap* skip, int y,
                        int z, FeatureMap& result) {
  const Layer::Shape shape = layer.shape;
  const int width = result.size().width / shape.upscale;
  const std::ptrdiff_t apart = std::ptrdiff_t{shape.upscale} * shape.channels;
  const auto skip_factor = hn::Set(floats_tag, skip != nullptr ? skip->unit() / shape.unit : 0);
  const auto least = hn::Set(floats_tag, shape.rectified != 0 ? 0 : -INT16_MAX);
  const auto most = hn::Set(floats_tag, INT16_MAX);
  for (int first = 0; first < shape.outputs(); first += vectors * lanes) {
    const int rows_in = first / shape.channels / shape.upscale;
    const int row = y * shape.upscale + rows_in % shape.upscale;
    const int slice = z * shape.upscale_depth + rows_in / shape.upscale;
    const std::ptrdiff_t within = first % apart;
    std::int16_t* results = result.at(row, 0, slice) + within;
    const std::int16_t* skipped =
        skip != nullptr ? skip->at(row, 0, slice % skip->depth()) + within : nullptr;
    const float* factors = &layer.factors[first];
    const float* biases = &layer.biases[first];
    for (int x = 0; x < width; x += places) {
      // These lines arrive from memory while the sums are taken.
      for (int place = 0; place < places; ++place) {
        hwy::Prefetch(results + (x + place) * apart);
        if (skipped != nullptr) hwy::Prefetch(skipped + (x + place) * apart);
      }
      std::int32_t block[places][vectors * lanes];
      sum_block<vectors>(layer, source, y, x, z, first, block[0]);
      for (int place = 0; place < std::min(places, width - x); ++place) {
        for (int k = 0; k < vectors * lanes; k += lanes) {
          const std::ptrdiff_t at = (x + place) * apart + k;
          auto value =
              hn::MulAdd(hn::ConvertTo(floats_tag, hn::LoadU(sums_tag, &block[place][k])),
                         hn::LoadU(floats_tag, factors + k), hn::LoadU(floats_tag, biases + k));
          if (skipped != nullptr) {
            const Sums added = hn::PromoteTo(sums_tag, hn::LoadU(results_tag, skipped + at));
            value = hn::MulAdd(hn::ConvertTo(floats_tag, added), skip_factor, value);
          }
          hn::StoreU(hn::DemoteTo(results_tag, hn::NearestInt(hn::Clamp(value, least, most))),
                     results_tag, results + at);
        }
      }
    }
  }
}

void convolve(const Layer& layer, const FeatureMap& source, const FeatureMap* skip, int y, int z,
              FeatureMap& result) {
  if constexpr (lanes == 16) {
    if (layer.shape.channels % 48 == 0)
      return convolve_in_blocks<3>(layer, source, skip, y, z, result);
    if (layer.shape.channels % 32 != 0)
      return convolve_in_blocks<1>(layer, source, skip, y, z, result);
  }
  convolve_in_blocks<2>(layer, source, skip, y, z, result);
}

}  // namespace
}  // namespace normprod::network::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::network {

HWY_EXPORT(convolve);

void convolve_row(const Layer& layer, const FeatureMap& source, const FeatureMap* skip, int y,
                  FeatureMap& result) {
  for (int z = 0; z < source.depth() / layer.shape.stride_depth(); ++z) {
    HWY_DYNAMIC_DISPATCH(convolve)(layer, source, skip, y, z, result);
  }
}

}  // namespace normprod::network
#endif
