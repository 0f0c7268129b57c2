#include <normprod/solver/in_turn.h>

#include "catch.h"

using namespace normprod;

namespace {

Summary summary_of(double energy, double bound, int iterations, StopReason reason) {
  Summary summary{
      .energy = energy, .lower_bound = bound, .iterations = iterations, .stop_reason = reason};
  for (int k = 1; k <= iterations; ++k) {
    summary.trace.push_back(
        {.iteration = k, .energy = energy + iterations - k, .lower_bound = bound});
  }
  return summary;
}

}  // namespace

TEST_CASE("summaries add up, and the bound is rounded down") {
  const Summary sum = sum_of(std::vector{summary_of(10, 9, 2, StopReason::gap),
                                         summary_of(5, 1, 3, StopReason::iterations)});
  CHECK(sum.energy == 15);
  CHECK(sum.lower_bound == 10);
  CHECK(sum.iterations == 3);
  CHECK(sum.stop_reason == StopReason::iterations);
  REQUIRE(sum.trace.size() == 3);
  CHECK(sum.trace[0].energy == 18);
  CHECK(sum.trace[2].energy == 15);
  CHECK(sum_of(std::vector{summary_of(1, 1, 1, {}), summary_of(0, -1e-20, 1, {})}).lower_bound < 1);
}

TEST_CASE("models share the time limit, and none is begun after an interruption") {
  const Progress progress([](double share) { return share < 0.45; });
  const JointSummary joint =
      solve_in_turn(4, {.time_limit = 1000}, progress, [](int index, const SolveOptions& own) {
        CHECK(own.time_limit.value_or(0) == Approx(1000.0 / (4 - index)).epsilon(0.1));
        return summary_of(2, 1, 1, StopReason::gap);
      });
  CHECK(joint.summary.energy == 4);
  CHECK(joint.summary.stop_reason == StopReason::interrupted);
  CHECK(joint.solved == 2);
}
