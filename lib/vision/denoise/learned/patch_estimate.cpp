#include "denoise/learned/patch_estimate.h"

#include <cmath>

#include "denoise/bm3d/bm3d.h"

namespace normprod::denoising {
namespace {

/// Coefficients within this many variances of zero are taken for noise.
constexpr float threshold = 7.3F;
constexpr float wiener_variance = 0.8F;

}  // namespace

Planes patch_estimate(const Observation& seen, const NoiseModel& noise, const Planes& first,
                      int lattices, const Progress& progress) {
  const Stabiliser stabiliser = noise.stabiliser();
  const Planes noisy = to_opponent(planes_of(first.size(), [&](std::size_t c) {
    return stabiliser.forward(plane_of(seen.size(), [&](int y, int x) {
      return std::isnan(seen.samples[c](y, x)) ? first[c](y, x) : seen.samples[c](y, x);
    }));
  }));
  const Planes pilot =
      bm3d_pass(noisy, {}, {{16, 16}, lattices, 0, threshold}, progress.part(0, 0.4));
  const Planes filtered = from_opponent(bm3d_pass(
      noisy, pilot, {{16, 32}, lattices, lattices, wiener_variance}, progress.part(0.4, 1)));
  return planes_of(first.size(),
                   [&](std::size_t c) { return stabiliser.unbiased_inverse(filtered[c]); });
}

}  // namespace normprod::denoising
