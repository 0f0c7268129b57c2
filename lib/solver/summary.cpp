#include <normprod/solver/summary.h>

#include <array>
#include <cmath>

namespace normprod {

std::string_view name(StopReason reason) {
  constexpr std::array names{"gap", "converged", "stalled", "iterations", "time", "interrupted"};
  return names.at(static_cast<std::size_t>(reason));
}

double relative_gap(double energy, double lower_bound) {
  if (energy == lower_bound) return 0;
  if (energy == 0 || std::isinf(energy)) return std::numeric_limits<double>::infinity();
  return (energy - lower_bound) / std::abs(energy);
}

}  // namespace normprod
