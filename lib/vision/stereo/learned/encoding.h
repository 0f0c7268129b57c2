// How colours and disparities are put to the networks.
#pragma once

#include "network/feature_map.h"

#include <array>
#include <cmath>

namespace normprod::stereo {

inline std::int16_t input(float value) { return network::FeatureMap::input(value); }

inline std::int16_t encode_level(int level) {
  return static_cast<std::int16_t>(32 * (level - 128));
}

/// Linear near 0, so that fractions of a pixel stay legible beside jumps of a hundred.
inline std::int16_t encode_step(float pixels) {
  return input(std::copysign(std::sqrt(1 + 2 * std::abs(pixels)) - 1, pixels) / 3);
}

/// For each difference in colour: its logarithm, as a faint edge may bound an object too.
inline const std::array<std::int16_t, 256>& contrast_codes() {
  static const auto codes = [] {
    std::array<std::int16_t, 256> all{};
    for (int step = 0; step < 256; ++step) all[step] = input(std::log2(1.0F + step) / 2 - 1.2F);
    return all;
  }();
  return codes;
}

}  // namespace normprod::stereo
