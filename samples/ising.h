#pragma once

#include <normprod/model/factor_graph.h>

#include <random>
#include <vector>

/// A square grid of spins ±1, with fields uniform in ±`field` and couplings uniform in ±`coupling`.
inline normprod::FactorGraph ising_grid(int side, unsigned seed, double field = 1,
                                        double coupling = 2) {
  std::mt19937 random(seed);
  // Not a standard distribution, whose values differ between libraries.
  const auto within = [&](double limit) {
    return limit * (static_cast<double>(random()) * 0x1p-31 - 1);
  };
  const int count = side * side;
  normprod::FactorGraph model(std::vector<int>(count, 2));
  const auto couple = [&](int a, int b) {
    const double strength = within(coupling);
    model.add_factor({a, b}, {strength, -strength, -strength, strength});
  };
  for (int spin = 0; spin < count; ++spin) {
    const double strength = within(field);
    model.add_factor({spin}, {-strength, strength});
    if ((spin + 1) % side != 0) couple(spin, spin + 1);
    if (spin + side < count) couple(spin, spin + side);
  }
  return model;
}
