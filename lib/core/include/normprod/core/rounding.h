#pragma once

#include <algorithm>
#include <limits>

namespace normprod {

/// A number below `value` by at least `ulps` units in its last place. Keeps zero and infinity.
inline double lowered(double value, double ulps = 1) {
  const double share = ulps * std::numeric_limits<double>::epsilon();
  return std::min(value * (1 - share), value * (1 + share));
}

/// a + b, never rounded up: for sums that a lower bound rests on.
inline double add_down(double a, double b) {
  const double sum = a + b;
  const double b_in_sum = sum - a;
  const double error = (a - (sum - b_in_sum)) + (b - b_in_sum);  // Exact (Knuth's two-sum).
  return lowered(sum, static_cast<double>(error < 0));
}

inline double add_up(double a, double b) { return 0 - add_down(-a, -b); }

}  // namespace normprod
