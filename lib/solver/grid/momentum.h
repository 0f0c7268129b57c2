#pragma once

#include <algorithm>
#include <cmath>

#include "grid/engine.h"

namespace normprod::grid {

/// Sets the gain and momentum that measure best after so many iterations: what is left to settle
/// spans ever longer distances, and wants ever more momentum.
inline Step with_momentum(int iterations, Step step) {
  const double maturity = std::min(iterations / 100.0, 1.0);
  step.gain = 0.1 * std::pow(0.45, maturity);
  step.momentum = iterations == 0 ? 0.4 : 1 - 0.25 * std::pow(0.4, maturity);
  return step;
}

}  // namespace normprod::grid
