#pragma once

#include "denoise/noise/noise_network.h"

namespace normprod::denoising {

/// The shares of samples that were set to the least value, to the greatest, and to any at random.
struct Impulses {
  float pepper = 0;
  float salt = 0;
  float random = 0;
};

/// Unless they are `expected`, impulses count only if the network sees them, and they strike calm
/// places too. Rare ones must lie both below and above those, which stars and full stops do not.
Impulses find_impulses(const Cells& cells, const Observation& seen, bool expected);

/// Turns salt and pepper into NaN. Extremes that cluster or line up more than chance explains are
/// black or white in the scene, and stay.
Planes without_salt_and_pepper(const Planes& samples, ValueRange range, Impulses shares);

}  // namespace normprod::denoising
