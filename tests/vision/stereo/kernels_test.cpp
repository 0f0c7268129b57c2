// The vector kernels against their definitions, on every instruction set.

#include "catch.h"
#include "each_instruction_set.h"
#include "stereo/cost/cost_volume.h"
#include "stereo/learned/learned_model.h"
#include "stereo/learned/node_costs.h"
#include "stereo/learned/pixel_inputs.h"
#include "stereo/solve/enlarge.h"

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
  const auto sample = [&](int across, int down) {
    const cv::Point at = node * matching.stride + cv::Point(across, down) * (matching.stride - 1);
    return plain_distance(own, matching.other.at(1).grey, {at.x, std::min(at.y, own.rows - 1)},
                          matching.least_shift() + label);
  };
  const auto mean = [](int a, int b) { return (a + b + 1) / 2; };
  return mean(mean(sample(0, 0), sample(1, 0)), mean(sample(0, 1), sample(1, 1)));
}

int plain_colour_distance(const Strip& strip, cv::Point at, int shift) {
  const int column = std::clamp(at.x + shift, 0, strip.size().width - 1);
  int sum = 0;
  for (int channel = 0; channel < 3; ++channel) {
    sum += std::abs(strip.left.at(1).colour[channel](at) -
                    strip.right.at(1).colour[channel](at.y, column));
  }
  return std::min(sum, 60);
}

Strip random_strip(DisparityRange range) {
  return Strip::of(random_view({61, 30}, 1), random_view({61, 30}, 2), range);
}

}  // namespace

TEST_CASE("costs are the census and gradient distances, on every instruction set") {
  const int stride = GENERATE(1, 2);
  const DisparityRange range =
      GENERATE(DisparityRange{0, 0}, DisparityRange{-4, 8}, DisparityRange{-70, 99});
  const Matching matching{stride == 2 ? right_side : left_side,
                          random_view({67, 5}, 1),
                          random_view({67, 5}, 2),
                          range,
                          stride,
                          stride == 1};
  const cv::Size nodes = matching.nodes();

  Buffer<std::uint8_t> expected;
  for (int node = 0; node < nodes.area(); ++node) {
    std::vector<int> costs(range.count());
    for (int label = 0; label < range.count(); ++label) {
      costs[label] = plain_cost(matching, {node % nodes.width, node / nodes.width}, label);
    }
    const int least = matching.zero_least_cost ? std::ranges::min(costs) : 0;
    for (const int cost : costs) expected.push_back(cost - least);
  }
  for_each_instruction_set([&] {
    CHECK((matching_costs(matching, {0, nodes.height}) == expected));
  });
}

TEST_CASE("a node's costs are four times the means over its pixels") {
  const Strip strip = random_strip(GENERATE(DisparityRange{-3, 20}, DisparityRange{0, 79}));
  const int labels = strip.range.count();
  const int width = strip.nodes().width;
  for_each_instruction_set([&] {
    const NodeCosts costs = pool_costs(strip);
    cv::RNG random(1);
    for (int round = 0; round < 200; ++round) {
      const int node = random.uniform(0, strip.nodes().area());
      const int label = random.uniform(0, labels);
      double structure = 0;
      double colour = 0;
      for (int k = 0; k < 16; ++k) {
        const cv::Point at(node % width * 4 + k % 4, node / width * 4 + k / 4);
        const int shift = label - strip.range.max;
        structure += plain_distance(strip.left.at(1).grey, strip.right.at(1).grey, at, shift) / 4.0;
        colour += plain_colour_distance(strip, at, shift) / 4.0;
      }
      const std::uint8_t* cell = &costs.cells[(node * labels + label / 4 * 4) * 4 + label % 4];
      REQUIRE(cell[0] + cell[8] == Approx(structure).margin(2));
      REQUIRE(cell[12] == Approx(colour).margin(1));
      REQUIRE(costs.summaries[node].least[0] <= cell[0]);
    }
  });
}

TEST_CASE("a pixel's cost at a candidate lies between those at the two nearest shifts") {
  const Strip strip = random_strip({0, 15});
  cv::RNG random(2);
  Buffer<Modes> modes(strip.nodes().area());
  for (Modes& each : modes)
    each = {random.uniform(3.0F, 9.0F), random.uniform(-90.0F, 200.0F), 0.7F, 0.1F};
  const Buffer<Candidates> candidates = candidates_of(modes, strip.nodes());
  for_each_instruction_set([&] {
    const network::FeatureMap map = std::move(pixel_inputs(strip, modes, candidates).front());
    for (int round = 0; round < 200; ++round) {
      const cv::Point at(random.uniform(0, 64), random.uniform(0, 32));
      const int k = random.uniform(0, 4);
      const float shift = -candidates[at.y / 4 * 16 + at.x / 4][k].at(at.y, at.x);
      const auto cost = [&](int whole) {
        return plain_distance(strip.left.at(1).grey, strip.right.at(1).grey, at, whole);
      };
      const double expected =
          std::lerp(cost(cvFloor(shift)), cost(cvFloor(shift) + 1), shift - cvFloor(shift));
      REQUIRE(16 * (1 + map.value(at.y / 2, at.x / 2, (at.y % 2 * 2 + at.x % 2) * 20 + k)) ==
              Approx(expected).margin(0.02));
    }
  });
}

TEST_CASE("a belief's modes are its two heaviest stretches") {
  std::vector<float> belief(37);
  belief[4] = 0.3F;  // The highest peak, but not the heaviest.
  std::ranges::copy(std::array{0.2F, 0.2F, 0.25F}, belief.end() - 3);
  for_each_instruction_set([&] {
    const Modes modes = modes_of(belief, {-6, 30}).front();
    CHECK(modes.first == Approx((-4 * 0.2 - 5 * 0.2 - 6 * 0.25) / 0.65));
    CHECK(modes.first_mass == Approx(0.65));
    CHECK(modes.second == Approx(26));
    CHECK(modes.second_mass == Approx(0.3));
  });
}

TEST_CASE("the smoothness can overrule a forecast, and the map is then the model's own") {
  Forecast forecast(cv::Size(9, 9));
  forecast.best = 10.25F;
  forecast.rival = 14.75F;
  forecast.handicap = 20;
  forecast.width = 0.4F;
  forecast.sureness = 0.9F;
  forecast.across = forecast.down = 4;
  std::swap(forecast.best(4, 4), forecast.rival(4, 4));
  for_each_instruction_set([&] {
    for (const double weight : {0, 1}) {
      const LearnedModel view(forecast, {0, 40}, 8, {.weight = weight, .truncation = 3}, true);
      const GridMrf model = view.of_rows({0, 9});
      const GridSolution solution = solve(model);
      const cv::Mat1f disparity = view.disparities(model, solution, 0);
      CHECK(solution.summary.energy == 20 * weight);
      CHECK(disparity(0, 0) == 10.25F);
      CHECK(disparity(4, 4) == (weight > 0 ? 10.25F : 14.75F));
      CHECK(view.confidence(disparity, {}, 2)(4, 4) == Approx(weight > 0 ? 0.1 : 0.9));
    }
  });
}

TEST_CASE("enlarging keeps a slope smooth and a jump sharp") {
  const cv::Mat1f nodes = (cv::Mat1f(1, 4) << 0, 3, 20, 20);
  const cv::Mat1f expected = (cv::Mat1f(1, 11) << 0, 0, 1, 2, 3, 3, 20, 20, 20, 20, 20);
  CHECK(cv::norm(enlarged(nodes, 3, {11, 2}, 4.5).row(1), expected, cv::NORM_INF) < 1e-5);
}
