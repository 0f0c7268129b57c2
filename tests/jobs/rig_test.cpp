// A rig gives the right depth, or a refusal that names the cause.

#include "catch.h"
#include "test_rig.h"

#include <normprod/core/errors.h>
#include <normprod/jobs/stereo.h>

#include <opencv2/imgproc.hpp>

using namespace normprod;
using namespace normprod::jobs;

namespace {

constexpr double wall = 1.5;

/// What the rig sees of a textured wall that faces its first camera.
StereoInputs photograph(const TestRig& rig) {
  constexpr double texels_per_metre = 100;
  cv::Mat1b texture(600, 600);
  cv::RNG(1).fill(texture, cv::RNG::UNIFORM, 0, 256);
  cv::GaussianBlur(texture, texture, {}, 1);
  cv::Mat2f pixels(rig.size);
  pixels.forEach([](cv::Vec2f& pixel, const int* at) { pixel = cv::Vec2f(at[1], at[0]); });

  StereoInputs inputs{.calibration = Calibration{rig.raw(), "ours"}};
  for (const int view : {0, 1}) {
    cv::Mat2f places;
    if (rig.fisheye) {
      cv::fisheye::undistortPoints(pixels.reshape(2, 1), places, rig.intrinsics[view],
                                   rig.distortion[view]);
    } else {
      cv::undistortPoints(pixels.reshape(2, 1), places, rig.intrinsics[view], rig.distortion[view]);
    }
    const cv::Matx33d back = view == 0 ? cv::Matx33d::eye() : rig.rotation().t();
    const cv::Vec3d origin = view == 0 ? cv::Vec3d() : -(back * rig.shift);
    for (cv::Vec2f& place : places) {
      const cv::Vec3d ray = back * cv::Vec3d(place[0], place[1], 1);
      const cv::Vec3d hit = (origin + ray * (wall - origin[2]) / ray[2]) * texels_per_metre;
      place = cv::Vec2f(hit[0] + texture.cols / 2.0, hit[1] + texture.rows / 2.0);
    }
    cv::remap(texture, view == 0 ? inputs.left : inputs.right, places.reshape(2, rig.size.height),
              {}, cv::INTER_LINEAR, cv::BORDER_REFLECT);
  }
  return inputs;
}

/// The views as another program rectified them, zoomed out further than ours.
StereoInputs rectified_elsewhere(bool with_projections) {
  const TestRig rig;
  const TestRig::Rectification found = rig.rectification(1);
  const cv::Matx33d intrinsics = found.projections[0].get_minor<3, 3>(0, 0);
  StereoInputs inputs = photograph({.intrinsics = {intrinsics, intrinsics},
                                    .distortion = {},
                                    .turn = {},
                                    .shift = {-cv::norm(rig.shift), 0, 0}});
  inputs.calibration->rig = rig.raw();
  if (!with_projections) return inputs;
  inputs.calibration->rig.rectified = {
      RectifiedCamera{.projection = std::to_array(found.projections[0].val)},
      RectifiedCamera{.projection = std::to_array(found.projections[1].val)}};
  return inputs;
}

Settings for_depth() { return Settings(stereo_vocabulary()).give("depth", "yes"); }

/// Checks the wall's depth, and returns the warnings.
std::string warnings_with_right_depth(const StereoInputs& inputs,
                                      const Settings& settings = for_depth()) {
  StereoJob job(inputs, settings);
  const Report report = job.run();
  const cv::Mat depth = job.depth().values;
  REQUIRE(depth.size() == TestRig().size);
  CHECK(cv::countNonZero(cv::abs(depth - wall) < 0.05 * wall) > 0.85 * depth.total());
  std::string all;
  for (const std::string& warning : report.warnings) all += warning;
  return all;
}

}  // namespace

TEST_CASE("the second camera may stand on any side, and the images may come in either order") {
  StereoInputs inputs =
      photograph({.shift = GENERATE(cv::Vec3d(-0.08, 0.002, 0), cv::Vec3d(0.08, 0.002, 0),
                                    cv::Vec3d(0.002, -0.08, 0), cv::Vec3d(0.002, 0.08, 0))});
  CHECK(warnings_with_right_depth(inputs).empty());
  std::swap(inputs.left, inputs.right);
  CHECK_THAT(warnings_with_right_depth(inputs), ContainsSubstring("swapped"));
}

TEST_CASE("a vertical rig's maps line up with its first view") {
  StereoInputs inputs = photograph({.shift = {0, GENERATE(-0.08, 0.08), 0}});
  inputs.mask = cv::Mat1b(inputs.left.size(), 255);
  inputs.mask(cv::Rect(0, 0, 100, 80)) = 0;
  StereoJob job(inputs, for_depth());
  job.run();
  const cv::Mat1f depth = job.depth().values;
  CHECK(depth(40, 50) == INFINITY);
  CHECK(depth(200, 50) == Approx(wall).epsilon(0.05));
  CHECK(depth(40, 270) == Approx(wall).epsilon(0.05));
}

TEST_CASE("four coefficients are not guessed at") {
  const bool fisheye = GENERATE(false, true);
  StereoInputs inputs = photograph({.fisheye = fisheye});
  CHECK(warnings_with_right_depth(inputs).empty());
  CHECK_THROWS_WITH(StereoJob(inputs, for_depth().give("lens", fisheye ? "pinhole" : "fisheye")),
                    ContainsSubstring("leave out lens"));
  inputs.calibration = {.rig = TestRig().raw(), .may_be_fisheye = true};
  CHECK_THROWS_WITH(StereoJob(inputs, for_depth()), ContainsSubstring("give lens fisheye"));
  CHECK(warnings_with_right_depth(inputs, for_depth().give("lens", fisheye ? "fisheye" : "pinhole"))
            .empty());
}

TEST_CASE("rectified images are not rectified again, and their focal length is never invented") {
  const Settings told = for_depth().give("rectified", "true");
  CHECK(warnings_with_right_depth(rectified_elsewhere(true), told).empty());
  CHECK_THAT(warnings_with_right_depth(rectified_elsewhere(true)),
             ContainsSubstring("rectified already"));
  for (const Settings& settings : {for_depth(), told}) {
    CHECK_THROWS_WITH(StereoJob(rectified_elsewhere(false), settings),
                      ContainsSubstring("no P1 or Q"));
  }
  CHECK_THROWS_WITH(StereoJob(photograph({}), told), ContainsSubstring("leave out rectified"));
}

TEST_CASE("a calibration for another resolution or another rig is refused") {
  StereoInputs scaled = photograph({});
  const double factor = GENERATE(0.5, 1.5);
  for (cv::Mat* view : {&scaled.left, &scaled.right}) cv::resize(*view, *view, {}, factor, factor);
  CHECK_THROWS_WITH(StereoJob(scaled, for_depth()), ContainsSubstring("size of about 318 × 240"));

  StereoInputs knocked = photograph({.turn = {0.05, 0, 0}});
  knocked.calibration->rig = TestRig().raw();
  CHECK_THROWS_WITH(StereoJob(knocked, for_depth()), ContainsSubstring("does not fit the images"));
  CHECK_THAT(StereoJob(knocked, Settings(stereo_vocabulary())).run().warnings.at(0),
             ContainsSubstring("does not fit the images"));
}

TEST_CASE("one frame may hold both views") {
  const bool beside = GENERATE(false, true);
  const StereoInputs pair = photograph({});
  StereoInputs frame{.calibration = pair.calibration};
  beside ? cv::hconcat(pair.left, pair.right, frame.left)
         : cv::vconcat(pair.left, pair.right, frame.left);
  const Settings settings = for_depth().give("layout", beside ? "side-by-side" : "top-bottom");
  CHECK(warnings_with_right_depth(frame, settings).empty());
  frame.left = frame.left(cv::Rect(0, 0, 99, 99));
  CHECK_THROWS_WITH(StereoJob(frame, settings), ContainsSubstring("no two equal halves"));
}
