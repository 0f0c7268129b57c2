#include <normprod/jobs/denoise.h>

#include "catch.h"

#include <cmath>
#include <opencv2/core.hpp>

using namespace normprod;
using namespace normprod::jobs;

namespace {

cv::Mat noisy(double sigma, int type = CV_8U, int side = 64) {
  cv::Mat image(side, side, type);
  cv::RNG(1).fill(image, cv::RNG::NORMAL, cv::Scalar::all(120), cv::Scalar::all(sigma));
  return image;
}

Settings fast() { return Settings(denoise_vocabulary()).give("preset", "fast"); }

}  // namespace

TEST_CASE("each plane of a stack gets what it would get alone, and the figures add up") {
  cv::Mat1b labels(64, 64, uchar{0});
  labels.colRange(0, 30) = 9;
  const Stack planes(std::vector<cv::Mat>{labels, noisy(4), noisy(25)});
  DenoiseJob stack({planes}, fast());
  const Report report = stack.run();
  double energy = 0;
  for (std::size_t k = 0; k < planes.size(); ++k) {
    DenoiseJob alone({planes[k]}, fast());
    energy += alone.run().summary.energy;
    CHECK(cv::norm(stack.planes().at(k), alone.image()) == 0);
  }
  CHECK(report.summary.energy == Approx(energy));
  CHECK_THAT(report.model, ContainsSubstring("3 planes"));
  CHECK_THAT(report.findings.at(2), ContainsSubstring("Plane 3 of 3: Noise: Gaussian"));
  CHECK_FALSE(report.settings.contains("sigma"));
}

TEST_CASE("grey that is stored as colour gains no colour") {
  const cv::Mat grey = noisy(20);
  cv::Mat colour;
  cv::merge(std::vector{grey, grey, grey}, colour);
  cv::Mat wanted;
  cv::merge(std::vector(3, Denoiser(grey).solve().image), wanted);
  CHECK(cv::norm(Denoiser(colour).solve().image, wanted) == 0);
}

TEST_CASE("another output type keeps the scale, and never clamps") {
  DenoiseJob same({noisy(10)}, fast());
  DenoiseJob floats({noisy(10)}, fast().give("output-type", "float32"));
  same.run();
  floats.run();
  REQUIRE(floats.image().type() == CV_32F);
  const double rounding = cv::norm(floats.image(), cv::Mat1f(same.image()), cv::NORM_INF);
  CHECK(rounding > 0.1);
  CHECK(rounding <= 0.5);
  CHECK_THROWS_WITH(DenoiseJob({noisy(100, CV_32F)}, fast().give("output-type", "uint16")),
                    ContainsSubstring("would clamp"));
}

TEST_CASE("pixels and planes with no value are counted") {
  cv::Mat1f image = noisy(5, CV_32F);
  image(3, 4) = image(9, 9) = NAN;
  image(20, 20) = -3e38F;
  DenoiseJob job({Stack(std::vector<cv::Mat>{cv::Mat1f(64, 64, NAN), image})}, fast());
  const Report report = job.run();
  CHECK_THAT(report.warnings.at(0), ContainsSubstring("3 pixels had no value"));
  CHECK_THAT(report.warnings.at(1), ContainsSubstring("1 of the planes"));
  CHECK(cv::checkRange(job.planes().at(1)));
}

TEST_CASE("the pictures show nothing that was masked or transparent") {
  const cv::Rect clear(5, 5, 10, 10);
  const cv::Rect masked(30, 30, 10, 10);
  cv::Mat2b image = noisy(10, CV_8UC2);
  image(clear) = cv::Vec2b(200, 0);
  cv::Mat1b mask(image.size(), 255);
  mask(masked) = 0;
  Settings settings = fast();
  settings.wants_pictures = true;
  DenoiseJob job({image, mask, image}, settings);
  job.run();
  const Pictures drawn = job.pictures().value_or(Pictures{});
  for (const cv::Mat& shown : {drawn.inputs.at(0).values, drawn.truth}) {
    CHECK(cv::norm(shown(clear)) + cv::norm(shown(masked)) == 0);
  }
  CHECK(cv::norm(drawn.result.values(clear)) + cv::norm(drawn.uncertainty.values(clear)) == 0);
  CHECK(cv::mean(drawn.result.values(masked))[0] == Approx(120).margin(10));
  CHECK(cv::norm(image(clear)) > 0);
}

TEST_CASE("an interruption gives a whole result or none") {
  const auto stopping_at = [](double stop) {
    return Progress([=](double share) { return share < stop; });
  };
  const auto unfinished = ContainsSubstring("before the whole image was processed");
  CHECK_THROWS_WITH(DenoiseJob({noisy(20)}, fast()).run(stopping_at(0)), unfinished);
  CHECK_THROWS_WITH(
      DenoiseJob({Stack(std::vector<cv::Mat>{noisy(20), noisy(9)})}, fast()).run(stopping_at(0.4)),
      unfinished);
  CHECK_THROWS_WITH(
      DenoiseJob({noisy(20, CV_8U, 400)}, fast().give("max-memory", "78M")).run(stopping_at(0.7)),
      unfinished);
  CHECK(DenoiseJob({noisy(20)}, fast()).run(stopping_at(0.55)).summary.stop_reason ==
        StopReason::interrupted);

  Settings ladder(denoise_vocabulary(), true);
  ladder.give("epsilon", "0,1");
  const Comparison comparison = DenoiseJob({noisy(20, CV_8UC3)}, ladder).compare(stopping_at(0.6));
  REQUIRE(comparison.runs.size() == 1);
  CHECK_THAT(comparison.runs[0].warnings.back(), ContainsSubstring("later runs are missing"));
}
