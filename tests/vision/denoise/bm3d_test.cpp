#include "denoise/bm3d/bm3d.h"

#include "catch.h"
#include "denoise/bm3d/group_shrinkage.h"
#include "each_instruction_set.h"

#include <algorithm>

using namespace normprod::denoising;

namespace {

cv::Mat1f random_plane(cv::Size size, float spread) {
  cv::Mat1f plane(size);
  cv::RNG(size.area()).fill(plane, cv::RNG::UNIFORM, -spread, spread);
  return plane;
}

cv::Mat1f patch_at(const cv::Mat1f& image, cv::Point corner) {
  return image({corner, cv::Size(patch_side, patch_side)});
}

}  // namespace

TEST_CASE("groups hold the nearest patches, as a full search finds them") {
  const int radius = GENERATE(8, 16);
  const int most = GENERATE(2, 8, 32);
  const bool flat = GENERATE(false, true);  // With every distance tied.
  const cv::Mat1f image = flat ? cv::Mat1f(60, 60, 3.0F) : random_plane({60, 60}, 5);
  for_each_instruction_set([&] {
    std::vector<PatchGroup> groups;
    match_patches(image, {17, 16}, {3, 2}, {radius, most}, groups);
    REQUIRE(groups.size() == 6);
    CHECK(groups[5].corners[0] == cv::Point(25, 20));
    for (const PatchGroup& group : groups) {
      const auto distance = [&](cv::Point corner) {
        return cv::norm(patch_at(image, corner), patch_at(image, group.corners[0]), cv::NORM_L2SQR);
      };
      std::vector<double> all;
      all.reserve(4 * radius * radius);
      for (int k = 0; k < 4 * radius * radius; ++k) {
        all.push_back(distance(group.corners[0] +
                               cv::Point(k % (2 * radius) - radius, k / (2 * radius) - radius)));
      }
      std::ranges::sort(all);
      REQUIRE(group.size == most);
      for (int k = 0; k < most; ++k) {
        REQUIRE(distance(group.corners[k]) == Approx(all[k]).epsilon(3e-4));
        REQUIRE(std::count(group.corners.begin(), group.corners.begin() + k, group.corners[k]) ==
                0);
      }
    }
  });
}

TEST_CASE("a lone patch is shrunk as OpenCV's DCT says") {
  const bool wiener = GENERATE(false, true);
  const cv::Mat1f noisy = random_plane({8, 8}, 10);
  const cv::Mat1f pilot = wiener ? cv::Mat1f(noisy.t()) : cv::Mat1f();
  constexpr float noise = 30;

  cv::Mat1f coefficients;
  cv::Mat1f guide;
  cv::dct(noisy, coefficients);
  cv::dct(wiener ? pilot : noisy, guide);
  for (int k = 1; k < patch_area; ++k) {
    const float power = square(guide(k));
    coefficients(k) *= wiener ? power / (power + noise) : static_cast<float>(power > noise);
  }
  cv::Mat1f expected;
  cv::idct(coefficients, expected);
  expected = expected.mul(cv::Mat(patch_window) * cv::Mat(patch_window).t());

  for_each_instruction_set([&] {
    Shrinkage plane{noisy, pilot, noise, cv::Mat1f::zeros(8, 8), cv::Mat1f::zeros(8, 8)};
    ShrinkageScratch scratch;
    shrink_groups(std::vector<PatchGroup>{{.size = 1}}, {0, 0, 1, 1}, plane, scratch);
    CHECK(cv::norm(plane.sum / plane.weight(0, 0), expected, cv::NORM_INF) < 1e-4);
  });
}

TEST_CASE("with no noise the filter returns its input, at any size") {
  const cv::Size size =
      GENERATE(cv::Size(1, 1), cv::Size(9, 1), cv::Size(2, 23), cv::Size(133, 14));
  const Planes image{random_plane(size, 100)};
  for_each_instruction_set([&] {
    for (const int first_lattice : {0, 5, 15}) {
      const Bm3dPass pass{{16, 32}, 1, first_lattice, 1e-8F};
      const Planes estimate = bm3d_pass(image, first_lattice == 0 ? Planes{} : image, pass, {});
      CHECK(cv::norm(estimate[0], image[0], cv::NORM_INF) < 1e-3);
    }
  });
}
