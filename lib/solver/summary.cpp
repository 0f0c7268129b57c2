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

std::optional<double> Summary::free_energy_gap() const {
  if (!free_energy || !free_energy_bound || !expected_energy) return std::nullopt;
  const double difference = *free_energy - *free_energy_bound;
  return difference == 0 ? 0 : difference / std::abs(*expected_energy);
}

}  // namespace normprod
