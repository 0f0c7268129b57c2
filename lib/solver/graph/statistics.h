#pragma once

#include "graph/messages/softmin.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace normprod::graph {

/// The distance between the least and the greatest finite energy.
inline double finite_spread(std::span<const double> energies) {
  double least = infinity;
  double most = -infinity;
  for (const double energy : energies) {
    least = std::min(least, energy);
    if (energy < infinity) most = std::max(most, energy);
  }
  return std::max(most - least, 0.0);
}

/// The lower of the two, if there are two. Reorders the values.
inline std::optional<double> median(std::vector<double>& values) {
  if (values.empty()) return std::nullopt;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace normprod::graph
