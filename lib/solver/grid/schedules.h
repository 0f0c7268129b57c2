#pragma once

#include <algorithm>
#include <cmath>

#include "annealing.h"
#include "grid/engine.h"

namespace normprod::grid {

/// Sets the gain and momentum that measure best after so many iterations: what is left to settle
/// spans ever longer distances, and wants ever more momentum.
inline Step with_momentum(int iterations, bool round_trips, Step step) {
  const double maturity = std::min(iterations / 100.0, 1.0);
  step.gain = (round_trips ? 0.13 : 0.1) * std::pow(0.45, maturity);
  step.momentum = iterations == 0 ? 0.4 : 1 - (round_trips ? 0.28 : 0.25) * std::pow(0.4, maturity);
  step.outward_share = round_trips ? 0.4 : 0;
  return step;
}

/// Cools from where weak edges begin to melt. Each round, from 0 on, is slower and goes colder.
inline Annealing annealing_round(const Magnitudes& magnitudes, double target, int round) {
  const double warmest = magnitudes.typical_weight / 10;
  const double range = 30 * std::pow(3, round);
  const double steps = 100 * std::exp2(round);
  return {warmest, target, std::pow(range, -1 / steps), warmest / range};
}

}  // namespace normprod::grid
