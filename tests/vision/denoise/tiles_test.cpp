#include <normprod/vision/tiles.h>

#include "catch.h"

#include <opencv2/core.hpp>

using namespace normprod;

namespace {

std::size_t ten_bytes_a_pixel(cv::Size size) { return std::size_t{10} * size.area(); }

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

TEST_CASE("the scope says how many models were solved") {
  CHECK_THAT(describe_scope({.solved = 2, .models = 4}, "tile"),
             ContainsSubstring("the first 2 of 4"));
}
