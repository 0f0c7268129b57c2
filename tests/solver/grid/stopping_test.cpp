#include <normprod/solver/grid_solver.h>

#include "catch.h"
#include "oracles/random_grid.h"

namespace normprod::testing {
namespace {

/// Potts smoothness on noise, whose LP is loose.
GridMrf frustrated_grid() {
  std::mt19937 random(1);
  GridMrf model = random_grid({24, 24, 6}, random);
  model.smoothness = {Penalty::potts, 1.2};
  return model;
}

}  // namespace

TEST_CASE("every stop gives a labeling, its energy, a bound and a trace") {
  const GridMrf model = frustrated_grid();
  const auto check_stop = [&](const SolveOptions& options, StopReason reason) {
    const GridSolution solution = solve(model, options);
    const Summary& summary = solution.summary;
    CHECK(name(summary.stop_reason) == name(reason));
    CHECK(summary.energy == energy(model, solution.labeling));
    CHECK(summary.lower_bound < summary.energy);
    REQUIRE(!summary.trace.empty());
    CHECK(summary.trace.back().iteration == summary.iterations);
    CHECK(summary.trace.back().energy == summary.energy);
    CHECK(std::ranges::is_sorted(summary.trace, {}, &TracePoint::lower_bound));
    return summary.iterations;
  };
  const auto before_fifth = [](const TracePoint& point) { return point.iteration < 5; };

  check_stop({.relative_gap = 0.2}, StopReason::gap);
  check_stop({.relative_gap = 0}, StopReason::stalled);
  check_stop({.epsilon = 1}, StopReason::converged);
  check_stop({.epsilon = 1e-15}, StopReason::stalled);
  for (const double epsilon : {0, 1}) {
    CHECK(check_stop({.epsilon = epsilon, .max_iterations = 3}, StopReason::iterations) == 3);
    CHECK(check_stop({.epsilon = epsilon, .time_limit = 0}, StopReason::time) == 1);
    CHECK(check_stop({.epsilon = epsilon, .keep_going = before_fifth}, StopReason::interrupted) ==
          5);
  }
}

TEST_CASE("a full trace has figures from the first iteration on, and changes no result") {
  const GridMrf model = frustrated_grid();
  for (int round = 0; round < 6; ++round) {
    SolveOptions options{.epsilon = round < 3 ? 0 : 0.5,
                         .entropy = static_cast<Entropy>(round % 3),
                         .max_iterations = 30};
    const GridSolution plain = solve(model, options, {.margin = true});
    options.full_trace = true;
    const GridSolution traced = solve(model, options, {.margin = true});
    CHECK(std::isfinite(traced.summary.trace.front().energy -
                        traced.summary.trace.front().lower_bound));
    CHECK((traced.labeling == plain.labeling));
    CHECK((traced.margin == plain.margin));
    CHECK(traced.summary.lower_bound == plain.summary.lower_bound);
    CHECK(traced.summary.energy == plain.summary.energy);
    CHECK(std::ranges::is_sorted(traced.summary.trace, {}, &TracePoint::lower_bound));
    CHECK(traced.summary.iterations == plain.summary.iterations);
  }
}

TEST_CASE("an iteration limit only cuts a run off") {
  const GridMrf model = frustrated_grid();
  for (const Update update : {Update::round_trip, Update::one_way, Update::plain}) {
    const auto run = [&](int limit) {
      return solve(model, {.relative_gap = 0, .max_iterations = limit}, {.update = update}).summary;
    };
    const Summary longest = run(9);
    for (int limit = 1; limit < 9; ++limit) {
      CHECK(run(limit).lower_bound == longest.trace.at(limit - 1).lower_bound);
    }
  }
}

TEST_CASE("bad options are refused") {
  const GridMrf model = frustrated_grid();
  CHECK_THROWS_WITH(solve(model, {.epsilon = -1}), ContainsSubstring("epsilon"));
  CHECK_THROWS_WITH(solve(model, {.epsilon = NAN}), ContainsSubstring("epsilon"));
  CHECK_THROWS_WITH(solve(model, {.max_iterations = 0}), ContainsSubstring("iteration"));
  CHECK_THROWS_WITH(solve(model, {.entropy = Entropy::convex_bethe}), ContainsSubstring("trw"));
  CHECK_THROWS_WITH(solve(model, {}, {.beliefs = true}), ContainsSubstring("epsilon"));
}

}  // namespace normprod::testing
