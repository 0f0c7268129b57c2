#include "stereo/learned/modes.h"

#include "stereo/rows.h"

#include <algorithm>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/learned/modes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace normprod::stereo::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr int most_lanes = 16;
/// A mode spans this many labels either way: as far as a disparity may be off and count as right.
constexpr int reach = 2;

/// The centre of the heaviest stretch. `belief` has zeros past both ends.
int heaviest(const float* belief, int labels) {
  const hn::CappedTag<float, most_lanes> d;
  const hn::RebindToSigned<decltype(d)> bits;
  // Floats that are not negative order as their bits do, and the lowest of those hold the label.
  constexpr std::int32_t label_bits = 0x3fff;
  auto best = hn::Zero(bits);
  for (int label = 0; label < labels; label += static_cast<int>(hn::Lanes(d))) {
    // Of the stretches that hold a peak, the one centred on it wins.
    auto mass = hn::LoadU(d, belief + label) * hn::Set(d, 0.125F);
    for (int step = -reach; step <= reach; ++step) mass += hn::LoadU(d, belief + label + step);
    const auto ranked = hn::Or(hn::AndNot(hn::Set(bits, label_bits), hn::BitCast(bits, mass)),
                               hn::Iota(bits, label));
    best = hn::Max(best, ranked);
  }
  return std::min(hn::GetLane(hn::MaxOfLanes(bits, best)) & label_bits, labels - 1);
}

/// Takes the heaviest stretch out of the belief, with its flanks. Returns its mean and its mass.
std::pair<float, float> take_mode(float* belief, int labels) {
  const int centre = heaviest(belief, labels);
  float mass = 1e-20F;
  float moment = 0;
  for (int step = -reach; step <= reach; ++step) {
    mass += belief[centre + step];
    moment += step * belief[centre + step];
  }
  std::fill_n(belief + centre - reach - 1, 2 * reach + 3, 0);
  return {centre + moment / mass, mass};
}

/// It goes through a batch of nodes in turns, as loads that span a fresh store would wait for it.
void find_modes(const float* beliefs, DisparityRange range, std::span<Modes> modes) {
  const int labels = range.count();
  const int pitch = labels + most_lanes + 2 * reach;
  std::vector<float> padded((modes.size() + 1) * pitch);
  const auto belief = [&](std::size_t node) { return &padded[reach + 1 + node * pitch]; };
  for (std::size_t node = 0; node < modes.size(); ++node)
    std::copy_n(beliefs + node * labels, labels, belief(node));
  for (const auto& [mean, mass] : {std::pair(&Modes::first, &Modes::first_mass),
                                   std::pair(&Modes::second, &Modes::second_mass)}) {
    for (std::size_t node = 0; node < modes.size(); ++node) {
      const auto [label, taken] = take_mode(belief(node), labels);
      modes[node].*mean = range.max - label;
      modes[node].*mass = taken;
    }
  }
}

}  // namespace
}  // namespace normprod::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::stereo {

HWY_EXPORT(find_modes);

Buffer<Modes> modes_of(std::span<const float> beliefs, DisparityRange range) {
  constexpr std::size_t batch = 64;
  Buffer<Modes> modes(beliefs.size() / range.count());
  tbb::parallel_for(std::size_t{0}, modes.size(), batch, [&](std::size_t first) {
    HWY_DYNAMIC_DISPATCH(find_modes)
    (&beliefs[first * range.count()], range,
     {&modes[first], std::min(batch, modes.size() - first)});
  });
  return modes;
}

}  // namespace normprod::stereo
#endif
