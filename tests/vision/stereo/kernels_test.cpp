// The vector kernels against their definitions, on every instruction set.

#include "catch.h"
#include "each_instruction_set.h"
#include "stereo/cost/matching_model.h"
#include "stereo/refine/median.h"

#include <opencv2/core.hpp>

using namespace normprod;
using namespace normprod::stereo;

namespace {

Pyramid random_view(cv::Size size, int seed) {
  cv::Mat3b image(size);
  cv::RNG(seed).fill(image, cv::RNG::UNIFORM, 0, 256);
  return pyramid_of(image);
}

int plain_distance(const cv::Mat1s& own, const cv::Mat1s& other, cv::Point at, int shift) {
  const auto around = [&](const cv::Mat1s& grey, int x) {
    return [&grey, y = at.y, centre = std::clamp(x, 0, grey.cols - 1)](int dx, int dy) -> int {
      return grey(std::clamp(y + dy, 0, grey.rows - 1), std::clamp(centre + dx, 0, grey.cols - 1));
    };
  };
  const auto a = around(own, at.x);
  const auto b = around(other, at.x + shift);
  int census = 0;
  cv::Vec2i across;
  cv::Vec2i down;
  for (int dy = -3; dy <= 3; ++dy) {
    for (int dx = -3; dx <= 3; ++dx) {
      const int ring = std::max(std::abs(dx), std::abs(dy));
      const int weight = ring == 1 ? 3 : ring == 2 || (dx % 3 == 0 && dy % 3 == 0) ? 1 : 0;
      if ((a(dx, dy) > a(0, 0)) != (b(dx, dy) > b(0, 0))) census += weight;
      if (ring > 1) continue;
      across += dx * (2 - std::abs(dy)) * cv::Vec2i(a(dx, dy), b(dx, dy));
      down += dy * (2 - std::abs(dx)) * cv::Vec2i(a(dx, dy), b(dx, dy));
    }
  }
  const auto apart = [](const cv::Vec2i& sobel, int bits) {
    return std::abs(std::clamp(sobel[0] >> bits, -128, 127) -
                    std::clamp(sobel[1] >> bits, -128, 127));
  };
  return census + std::min(apart(across, 5), 10) + std::min(apart(down, 6), 8);
}

int plain_cost(const Matching& matching, cv::Point node, int label) {
  const cv::Mat1s& own = matching.own.at(1).grey;
  int least = 255;
  for (int part = 0; part < matching.label_step; ++part) {
    const auto sample = [&](int across, int down) {
      const cv::Point at = node * matching.stride +
                           cv::Point(across * matching.stride / 4, down * matching.stride / 4);
      const int shift = matching.least_shift() + label * matching.label_step + part;
      return plain_distance(own, matching.other.at(1).grey, {at.x, std::min(at.y, own.rows - 1)},
                            shift);
    };
    const auto mean = [](int a, int b) { return (a + b + 1) / 2; };
    least =
        std::min(least, mean(mean(sample(1, 1), sample(3, 1)), mean(sample(1, 3), sample(3, 3))));
  }
  return least;
}

const Buffer<std::uint8_t>& costs_of(const GridMrf& model) { return std::get<0>(model.costs); }

}  // namespace

TEST_CASE("costs are the census and gradient distances, on every instruction set") {
  const int stride = GENERATE(1, 2, 4);
  const DisparityRange range =
      GENERATE(DisparityRange{0, 0}, DisparityRange{-4, 8}, DisparityRange{-70, 99});
  const Pyramid own = random_view({67, 5}, 1);
  const Pyramid other = random_view({67, 5}, 2);
  const Estimate none;
  const Matching matching{stride == 2 ? right_side : left_side,
                          own,
                          other,
                          range,
                          stride,
                          none,
                          none,
                          stride,
                          stride == 1};
  const int labels = (range.count() + stride - 1) / stride;
  const cv::Size nodes = own.at(stride).size();

  Buffer<std::uint8_t> expected;
  for (int node = 0; node < nodes.area(); ++node) {
    std::vector<int> costs(labels);
    for (int label = 0; label < labels; ++label) {
      costs[label] = plain_cost(matching, {node % nodes.width, node / nodes.width}, label);
    }
    const int least = matching.zero_least_cost ? std::ranges::min(costs) : 0;
    for (const int cost : costs) expected.push_back(cost - least);
  }
  for_each_instruction_set([&] {
    CHECK((costs_of(matching_model(matching, {.labels = labels}, {0, nodes.height})) == expected));
  });
}

TEST_CASE("a guide places the windows, pulls towards its plane, and prices visibility") {
  const cv::Size size(90, 4);
  const Pyramid blank = pyramid_of(cv::Mat1b(size, 9));
  const cv::Mat1f twenty(size, 20);
  const Estimate guide{1, twenty, cv::Mat1b(size, matched), twenty};
  const Matching matching{left_side, blank, blank, {0, 60}, 1, guide, guide};
  for_each_instruction_set([&] {
    const GridMrf model = matching_model(matching, {.labels = 11}, {0, size.height});
    const std::size_t node = 150;
    CHECK(model.offset(node) == -25);
    // From disparity 25 down to 15. Those past 21 would hide what the right view sees.
    const std::vector<int> costs(&costs_of(model)[node * 11], &costs_of(model)[node * 11 + 11]);
    CHECK(costs == std::vector{11, 11, 10, 8, 1, 0, 1, 2, 4, 5, 5});
  });
}

TEST_CASE("the median moves a depth edge onto the colour edge, and keeps a slanted plane") {
  cv::Mat3b image(24, 77, cv::Vec3b(20, 20, 200));
  image.colRange(40, 77) = cv::Vec3b(200, 90, 20);
  const Pyramid view = pyramid_of(image);
  const auto surface = [&](int edge) {
    cv::Mat1f disparity(image.size());
    disparity.forEach([&](float& value, const int* at) {
      value = (at[1] < edge ? -8.0F : 30.0F) + 0.125F * at[0];
    });
    return disparity;
  };
  cv::Mat1f fattened = surface(39);
  fattened(12, 20) = 50;
  cv::Mat1f first;
  for_each_instruction_set([&] {
    const cv::Mat1f result = weighted_median(fattened, 1, view.at(1), {-10, 60}, {3, 1});
    CHECK(cv::norm(result, surface(40), cv::NORM_INF) < 0.6);
    CHECK(cv::norm(result, surface(40), cv::NORM_L1) < 0.04 * result.total());
    if (first.empty()) first = result;
    CHECK(cv::norm(result, first, cv::NORM_INF) == 0);
  });
}
