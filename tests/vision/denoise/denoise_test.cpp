#include <normprod/vision/denoise.h>
#include <normprod/vision/image_quality.h>
#include <tbb/task_arena.h>

#include "catch.h"
#include "noise.h"
#include "scene.h"

#include <opencv2/imgproc.hpp>
#include <random>
#include <set>

using namespace normprod;
using namespace normprod::samples;

namespace {

/// The middle of the sample scene, smooth enough to pass for a clean photograph.
const cv::Mat& colour() {
  static const cv::Mat image = [] {
    cv::Mat smooth;
    cv::GaussianBlur(render_scene({400, 250}, 1).left({10, 20, 192, 160}), smooth, {}, 0.8);
    return smooth;
  }();
  return image;
}

cv::Mat grey() {
  cv::Mat image;
  cv::cvtColor(colour(), image, cv::COLOR_BGR2GRAY);
  return image;
}

cv::Mat converted(const cv::Mat& image, int depth, double scale = 1, double shift = 0) {
  cv::Mat result;
  image.convertTo(result, depth, scale, shift);
  return result;
}

cv::Mat denoised(const cv::Mat& image, const DenoiseOptions& options = {}) {
  return Denoiser(image, options).solve().image;
}

Noise noise_of(const cv::Mat& image) {
  return Denoiser(image, {.patches = PatchEffort::none}).noise();
}

double psnr(const cv::Mat& a, const cv::Mat& b) { return cv::PSNR(a, b); }
double largest_difference(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_INF);
}

cv::Mat photon_counts(const cv::Mat& image, double peak) {
  std::mt19937 random(1);
  cv::Mat1w counts = converted(image, CV_16U);
  for (ushort& count : counts) count = std::poisson_distribution(peak * (count + 1) / 256)(random);
  return counts;
}

cv::Mat with_blotchy_noise(const cv::Mat& image) {
  cv::Mat noise = with_gaussian_noise(cv::Mat::zeros(image.size(), CV_32FC3), 25);
  cv::GaussianBlur(noise, noise, {}, 0.8);
  return converted(converted(image, CV_32F) + noise, CV_8U);
}

cv::Mat1b label_map(int labels) {
  cv::Mat1b map(96, 96, 10);
  for (int k = 1; k < 8; ++k)
    cv::circle(map, {12 * k, 37 * k % 96}, 17, 10 + 30 * (k % labels), -1);
  return map;
}

}  // namespace

TEST_CASE("white noise is measured") {
  const double sigma = GENERATE(8.0, 25.0, 45.0);
  for (const cv::Mat& clean : {grey(), colour()}) {
    const Noise noise = noise_of(with_gaussian_noise(clean, sigma));
    CHECK(noise.kind == NoiseKind::gaussian);
    CHECK(noise.sigma == Approx(sigma).epsilon(0.08));
    CHECK_FALSE(noise.correlated);
  }
}

TEST_CASE("other kinds of noise are told apart") {
  const Noise extremes = noise_of(with_salt_and_pepper(grey(), 0.2));
  CHECK(extremes.kind == NoiseKind::impulse);
  CHECK(extremes.salt_and_pepper == Approx(0.2).epsilon(0.1));
  const Noise mixed = noise_of(with_random_impulses(with_gaussian_noise(grey(), 15), 0.1));
  CHECK(mixed.kind == NoiseKind::mixed);
  CHECK(mixed.sigma == Approx(15).epsilon(0.15));
  CHECK(mixed.random_impulses == Approx(0.1).epsilon(0.25));
  CHECK(noise_of(photon_counts(grey(), 40)).kind == NoiseKind::poisson);
  CHECK(noise_of(with_blotchy_noise(colour())).correlated);
}

TEST_CASE("each kind of noise is removed, far better than by a median") {
  const cv::Mat clean = grey();
  for (const cv::Mat& noisy :
       {with_gaussian_noise(clean, 25), with_salt_and_pepper(clean, 0.3),
        with_random_impulses(clean, 0.1), with_random_impulses(with_gaussian_noise(clean, 15), 0.1),
        converted(photon_counts(clean, 16), CV_8U, 16)}) {
    cv::Mat median;
    cv::medianBlur(noisy, median, 3);
    CHECK(psnr(denoised(noisy), clean) > psnr(median, clean) + 2);
  }
  const cv::Mat blotchy = with_blotchy_noise(colour());
  CHECK(psnr(denoised(blotchy), colour()) > psnr(blotchy, colour()) + 2);
}

TEST_CASE("the solver earns its place, and more effort gives more") {
  const cv::Mat clean = grey();
  for (const cv::Mat& noisy : {with_gaussian_noise(clean, 25), with_salt_and_pepper(clean, 0.2)}) {
    const auto score = [&](const DenoiseOptions& options) {
      return psnr(denoised(noisy, options), clean);
    };
    const double usual = score({});
    CHECK(usual > score({.weight = 0}) + 3);
    CHECK(usual < score({.patches = PatchEffort::thorough}));
    const DenoiseResult plain = Denoiser(noisy, {.patches = PatchEffort::none}).solve();
    CHECK(plain.summary.relative_gap() <= 0.01);
    CHECK(psnr(plain.image, clean) > psnr(noisy, clean) + 7);
  }
}

TEST_CASE("the default run is certified, and two deviations cover most errors") {
  const Denoiser denoiser(with_gaussian_noise(grey(), 25), {.deviation = true});
  const DenoiseResult usual = denoiser.solve();
  const DenoiseResult exact = denoiser.solve({.relative_gap = 1e-7});
  CHECK(usual.summary.relative_gap() <= 0.01);
  CHECK(exact.summary.relative_gap() <= 1e-7);
  CHECK(usual.summary.lower_bound <= exact.summary.energy);
  CHECK(psnr(usual.image, grey()) == Approx(psnr(exact.image, grey())).margin(0.02));
  const cv::Mat covered =
      cv::abs(cv::Mat1f(usual.image) - cv::Mat1f(grey())) <= 2 * usual.deviation + 0.5;
  CHECK(cv::mean(covered)[0] / 255 == Approx(0.94).margin(0.04));
}

TEST_CASE("the strength scales what is removed") {
  const cv::Mat noisy = with_blotchy_noise(colour());
  const auto removed = [&](double strength) {
    return cv::norm(denoised(noisy, {.strength = strength}), noisy);
  };
  CHECK(removed(0) == 0);
  CHECK(removed(0.5) < 0.9 * removed(1));
  CHECK(removed(2) > 1.1 * removed(1));
}

TEST_CASE("every temperature solves one textbook model") {
  const cv::Mat noisy = with_gaussian_noise(grey(), 25);
  const Denoiser denoiser(noisy, {.patches = PatchEffort::none, .deviation = true});
  const DenoiseResult map = denoiser.solve({.max_iterations = 20});
  const DenoiseResult mean = denoiser.solve({.epsilon = 1, .max_iterations = 20});
  CHECK(mean.summary.lower_bound <= map.summary.energy);
  CHECK(map.summary.energy < mean.summary.energy);
  CHECK(cv::checkRange(mean.deviation, true, nullptr, 1e-3));
  CHECK(cv::checkRange(map.deviation));
}

TEST_CASE("a clean image comes back all but unchanged") {
  for (const cv::Mat& clean : {grey(), colour()}) CHECK(psnr(denoised(clean), clean) > 42);
}

TEST_CASE("drawings are not taken for noise") {
  cv::Mat1b page(128, 256, 255);
  for (int y = 14; y < page.rows; y += 16) {
    cv::putText(page, "The quick brown fox jumps over", {2, y}, cv::FONT_HERSHEY_SIMPLEX, 0.45, 0,
                1, cv::LINE_AA);
  }
  cv::Mat1w ramp(64, 200);
  for (int k = 0; k < ramp.cols; ++k) ramp.col(k) = 200 * k;
  for (const cv::Mat& clean : std::vector<cv::Mat>{page, ramp, cv::Mat1f(20, 20, 1e20F)}) {
    CHECK(cv::norm(denoised(clean), clean, cv::NORM_L1) / clean.total() < 1);
  }
}

TEST_CASE("black and white areas are not taken for impulses") {
  cv::Mat clean = grey();
  clean({20, 20, 40, 40}) = 0;
  clean({100, 60, 40, 40}) = 255;
  cv::putText(clean, "normprod", {20, 140}, cv::FONT_HERSHEY_SIMPLEX, 1, 0);
  CHECK(noise_of(clean).salt_and_pepper == 0);
  const cv::Mat result = denoised(with_salt_and_pepper(clean, 0.1));
  CHECK(cv::mean(result({22, 22, 36, 36}))[0] < 1);
  CHECK(cv::mean(result({102, 62, 36, 36}))[0] > 254);
}

TEST_CASE("photon counts and clipped shadows keep their mean") {
  const cv::Mat counts = converted(photon_counts(grey(), 6), CV_32F);
  CHECK(cv::mean(denoised(counts, {.noise = NoiseKind::poisson}))[0] ==
        Approx(cv::mean(counts)[0]).epsilon(0.02));
  // Clipping lifts the mean of these samples to 15.7.
  CHECK(cv::mean(denoised(with_gaussian_noise(cv::Mat1b(96, 96, 10), 25), {.sigma = 25}))[0] ==
        Approx(10).margin(1.5));
}

TEST_CASE("the result does not depend on the image's units") {
  const cv::Mat noisy = with_gaussian_noise(converted(grey(), CV_32F), 20);
  const cv::Mat expected = denoised(noisy);
  for (const double scale : {1e-20, 1e20}) {
    const cv::Mat result = denoised(converted(noisy, CV_32F, scale, -300 * scale));
    CHECK(psnr(converted(result, CV_32F, 1 / scale, 300), expected) > 50);
  }
}

TEST_CASE("16 bits are not squeezed through few levels, even beside a very bright spot") {
  cv::Mat1f clean = converted(grey(), CV_32F, 0.25, 1000);
  clean({8, 8, 8, 8}) = 65000;
  const cv::Mat noisy = converted(with_gaussian_noise(clean, 2), CV_16U);
  const cv::Mat result = denoised(noisy);
  REQUIRE(result.type() == CV_16U);
  CHECK(cv::norm(converted(result, CV_32F), clean) <
        cv::norm(converted(noisy, CV_32F), clean) / 1.8);
}

TEST_CASE("any size and type comes back with its alpha, and unchanged if there is no noise") {
  const cv::Size size =
      GENERATE(cv::Size(1, 1), cv::Size(30, 1), cv::Size(1, 30), cv::Size(19, 13));
  const int type = GENERATE(CV_8UC1, CV_8UC2, CV_16UC3, CV_32FC4);
  cv::Mat image(size, type);
  cv::RNG(1).fill(image, cv::RNG::UNIFORM, 0, CV_MAT_DEPTH(type) == CV_8U ? 256 : 65536);
  CHECK(largest_difference(denoised(image, {.sigma = 0.01, .weight = 0}), image) < 0.5);
  for (const PatchEffort effort : {PatchEffort::none, PatchEffort::quick, PatchEffort::standard}) {
    const cv::Mat result = denoised(image, {.patches = effort});
    REQUIRE(result.type() == type);
    CHECK(cv::checkRange(result));
    if (image.channels() % 2 != 0) continue;
    const int alpha = image.channels() - 1;
    CHECK(largest_difference(result.reshape(1, size.area()).col(alpha),
                             image.reshape(1, size.area()).col(alpha)) == 0);
  }
}

TEST_CASE("masked and NaN pixels are filled, whatever they held") {
  cv::Mat1b mask(colour().size(), 255);
  cv::line(mask, {0, 0}, {190, 140}, 0, 3);
  cv::Mat damaged = colour().clone();
  damaged.setTo(cv::Scalar(255, 0, 255), mask == 0);
  const cv::Mat filled = denoised(damaged, {.mask = mask});
  CHECK(cv::norm(filled, colour(), cv::NORM_INF, mask) == 0);
  CHECK(psnr(filled, colour()) >
        psnr(denoised(damaged, {.mask = mask, .patches = PatchEffort::none}), colour()) + 0.5);
  CHECK(largest_difference(filled, denoised(colour(), {.mask = mask})) == 0);

  cv::Mat holed = with_gaussian_noise(converted(grey(), CV_32F), 20);
  const auto error = [&](const cv::Mat& where) {
    return cv::norm(converted(denoised(holed), CV_8U), grey(), cv::NORM_L1, where) /
           cv::countNonZero(where);
  };
  const double without_holes = error(mask);
  holed.setTo(NAN, mask == 0);
  holed.at<float>(5, 100) = -3.4e38F;
  CHECK(error(mask) < 1.05 * without_holes);
  CHECK(error(mask == 0) < 16);  // The noise's own mean error.
  CHECK_THROWS_WITH(Denoiser(cv::Mat1f(4, 4, NAN)), ContainsSubstring("every pixel"));
}

TEST_CASE("binary and label images keep their values") {
  const int labels = GENERATE(2, 5);
  const PatchEffort effort = GENERATE(PatchEffort::none, PatchEffort::quick);
  const cv::Mat1b clean = label_map(labels);
  const cv::Mat noisy =
      with_impulses(clean, 0.25, [&](cv::RNG& random) { return 10 + 30 * random(labels); });
  const cv::Mat1b result = denoised(noisy, {.patches = effort});
  CHECK(std::set(result.begin(), result.end()) == std::set(clean.begin(), clean.end()));
  CHECK(cv::countNonZero(result != clean) < cv::countNonZero(noisy != clean) / 8);
  CHECK(largest_difference(denoised(clean, {.patches = effort}), clean) == 0);
  CHECK(Denoiser(photon_counts(grey(), 4), {.patches = effort}).model().kind !=
        DenoiseModel::Kind::labels);
}

TEST_CASE("tiles leave no seams, not even across a wide hole") {
  cv::Mat clean;
  cv::resize(grey(), clean, {400, 240});
  cv::Mat1b mask(clean.size(), 255);
  mask({60, 80, 280, 80}) = 0;
  const cv::Mat noisy = with_gaussian_noise(clean, 20);
  DenoiseOptions options{.mask = mask};
  const cv::Mat whole = denoised(noisy, options);
  options.max_memory = 52'000'000;
  const DenoiseResult tiled = Denoiser(noisy, options).solve();
  CHECK_THAT(tiled.scope, ContainsSubstring("overlapping tile"));
  CHECK(cv::norm(tiled.image, clean, cv::NORM_L2, mask) ==
        Approx(cv::norm(whole, clean, cv::NORM_L2, mask)).epsilon(0.015));
  CHECK(largest_difference(denoised(noisy, {.max_memory = options.max_memory}), denoised(noisy)) <=
        2);
  const cv::Rect hole(70, 90, 260, 60);
  CHECK(largest_difference(tiled.image(hole), tiled.image(hole + cv::Point(1, 0))) <= 5);
  options.max_memory = 1'000'000;
  CHECK_THROWS_WITH(Denoiser(noisy, options), ContainsSubstring("MB"));
}

TEST_CASE("the result is the same for any thread count") {
  const cv::Mat noisy =
      with_random_impulses(with_gaussian_noise(converted(colour(), CV_8U), 15), 0.05);
  const auto on = [&](int threads) {
    return tbb::task_arena(threads).execute([&] { return Denoiser(noisy).solve(); });
  };
  const DenoiseResult one = on(1);
  const DenoiseResult several = on(2);
  CHECK(largest_difference(one.image, several.image) == 0);
  CHECK(one.summary.lower_bound == several.summary.lower_bound);
}

TEST_CASE("an interruption at any point gives a result no worse than the input") {
  const double stop = GENERATE(0.0, 0.1, 0.3, 0.6);
  const cv::Mat noisy = with_gaussian_noise(colour(), 25);
  const Progress progress([&](double share) { return share < stop; });
  const Denoiser denoiser(noisy, {}, progress.part(0, 0.5));
  const DenoiseResult result = denoiser.solve(denoiser.default_options(), progress.part(0.5, 1));
  CHECK(result.summary.stop_reason == StopReason::interrupted);
  CHECK(result.summary.lower_bound <= result.summary.energy);
  CHECK(psnr(result.image, colour()) > psnr(noisy, colour()) - 0.3);
}

TEST_CASE("PSNR and SSIM follow their definitions") {
  const cv::Mat noisy = with_gaussian_noise(colour(), 10);
  CHECK(image_quality(noisy, colour()).psnr == Approx(psnr(noisy, colour())));
  CHECK(image_quality(noisy, noisy).ssim == Approx(1));
  const double c1 = 2.55 * 2.55;
  CHECK(image_quality(cv::Mat1b(70, 9, 20), cv::Mat1b(70, 9, 40)).ssim ==
        Approx((2 * 20 * 40 + c1) / (400 + 1600 + c1)));
  // Noise of variance v on a flat image leaves c₂ / (v + c₂).
  const cv::Mat1b flat(200, 200, 128);
  CHECK(image_quality(with_gaussian_noise(flat, 3), flat).ssim ==
        Approx(58.5 / (9 + 58.5)).epsilon(0.01));
  cv::Mat1f holed(20, 20, 0.5F);
  holed(3, 3) = NAN;
  CHECK(image_quality(cv::Mat1f(20, 20, 0.6F), holed).psnr == Approx(20));
}
