// The networks in integers and the solver's sweep, against what the trainer makes of one pair.

#include "catch.h"
#include "each_instruction_set.h"
#include "stereo/learned/networks.h"

#include <normprod/io/image.h>

using namespace normprod;
using namespace normprod::stereo;

TEST_CASE("the forecast is PyTorch's, on every instruction set") {
  const Pyramid left = pyramid_of(read_image(STORED "left.png"));
  const Pyramid right = pyramid_of(read_image(STORED "right.png"));
  const cv::Mat1f disparity = read_image(STORED "disparity.pfm");
  const cv::Mat1f sureness = read_image(STORED "sureness.pfm");
  const cv::Mat sure = sureness > 0.9;
  REQUIRE(cv::countNonZero(sure) > 0.5 * sure.total());
  for_each_instruction_set([&] {
    const std::optional<Forecast> forecast = run_networks(left, right, {{0, 31}}, {});
    REQUIRE(forecast);
    if (!forecast) return;
    CHECK(cv::mean(cv::abs(forecast->best - disparity), sure)[0] < 0.03);
    CHECK(cv::mean(cv::abs(forecast->sureness - sureness))[0] < 0.01);
  });
}
