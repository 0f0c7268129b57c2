#include <normprod/vision/tiles.h>

#include "catch.h"

#include <opencv2/core.hpp>

using namespace normprod;

namespace {

std::size_t ten_bytes_a_pixel(cv::Size size) { return std::size_t{10} * size.area(); }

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

TEST_CASE("tiles cover the image once, overlap, and fit the memory") {
  cv::RNG random(1);
  for (int round = 0; round < 200; ++round) {
    const cv::Size image{random.uniform(1, 400), random.uniform(1, 400)};
    const TilingOptions options{.overlap = {random.uniform(0, 12), random.uniform(0, 12)},
                                .whole_rows = round % 3 == 0,
                                .max_memory = 230'000U + random(500'000),
                                .fixed_bytes = 1000,
                                .area_bytes = ten_bytes_a_pixel};
    const std::vector<Tile> tiles = plan_tiles(image, options);
    cv::Mat1b covered(image, 0);
    for (const Tile& tile : tiles) {
      covered(tile.core) += 1;
      const cv::Point reach(options.overlap);
      REQUIRE(tile.area ==
              (cv::Rect(tile.core.tl() - reach, tile.core.br() + reach) & cv::Rect({}, image)));
      REQUIRE(1000 + ten_bytes_a_pixel(tile.area.size()) <= options.max_memory);
      if (options.whole_rows) REQUIRE(tile.core.width == image.width);
    }
    REQUIRE(cv::countNonZero(covered != 1) == 0);
    REQUIRE((tiles.size() == 1) == (1000 + ten_bytes_a_pixel(image) <= options.max_memory));
  }
}

TEST_CASE("a job that cannot fit is refused with the figure") {
  CHECK_THROWS_WITH(plan_tiles({1000, 1000}, {.max_memory = 5'000'000,
                                              .fixed_bytes = 70'000'000,
                                              .area_bytes = ten_bytes_a_pixel}),
                    ContainsSubstring("at least 71 MB"));
}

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
        CHECK(own.time_limit.value_or(0) <= 1000.0 / (4 - index));
        return summary_of(2, 1, 1, StopReason::gap);
      });
  CHECK(joint.summary.energy == 4);
  CHECK(joint.summary.stop_reason == StopReason::interrupted);
  CHECK_THAT(describe_scope(joint, "tile"), ContainsSubstring("the first 2 of 4"));
}
