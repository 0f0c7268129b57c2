#include "monitor.h"

#include "catch.h"

using namespace normprod;

TEST_CASE("a bound above the energy is put down to rounding, or else is a fault") {
  const auto finished = [](double energy, double bound, double cancelling = 0) {
    const SolveOptions options;
    Monitor monitor(options, Goal::labeling, cancelling);
    monitor.offer_energy(energy);
    monitor.offer_bound(bound);
    return monitor.finish(StopReason::gap).lower_bound;
  };
  CHECK(finished(-100, -101) == -101);
  CHECK(finished(-100, -100 + 1e-13) == -100);
  CHECK(finished(0, 1e-3, 1e12) == 0);
  CHECK_THROWS_AS(finished(-100, -100 + 1e-6), std::logic_error);
  CHECK_THROWS_AS(finished(0, 1e-9), std::logic_error);
}
