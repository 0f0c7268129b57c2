#include <normprod/solver/options.h>

#include <normprod/core/require.h>

#include <array>

namespace normprod {

std::string_view name(Entropy entropy) {
  constexpr std::array names{"trw", "bethe", "uniform", "convex-bethe"};
  return names.at(static_cast<std::size_t>(entropy));
}

void validate(const SolveOptions& options) {
  require(options.epsilon >= 0 && options.epsilon <= 1e100, "epsilon must be from 0 to 1e100");
  require(options.relative_gap >= 0 && options.acceptable_gap >= 0 &&
              options.free_energy_gap.value_or(0) >= 0,
          "the gap must be 0 or more");
  require(options.residual >= 0, "the residual must be 0 or more");
  require(options.max_iterations.value_or(1) >= 1, "the iteration limit must be 1 or more");
  require(options.time_limit.value_or(0) >= 0, "the time limit must be 0 or more seconds");
}

}  // namespace normprod
