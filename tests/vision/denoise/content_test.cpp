// What must survive denoising: light, stars and text.

#include <normprod/vision/denoise.h>

#include "catch.h"
#include "denoise/learned/local_means.h"
#include "noise.h"

#include <opencv2/imgproc.hpp>
#include <random>

using namespace normprod;
using namespace normprod::samples;

namespace {

cv::Mat denoised(const cv::Mat& image) { return Denoiser(image).solve().image; }

cv::Mat1f blurred(const cv::Mat& image, double width) {
  cv::Mat1f result;
  cv::GaussianBlur(cv::Mat1f(image), result, {}, width);
  return result;
}

double gain_in_db(const cv::Mat1f& clean, const cv::Mat1f& before, const cv::Mat1f& after) {
  return 20 * std::log10(cv::norm(before, clean) / cv::norm(after, clean));
}

/// Lone pixels of this height, at places that are well apart.
cv::Mat1f points(int side, float height) {
  cv::RNG random(3);
  cv::Mat1f image(side, side, 0.0F);
  for (int y = 4; y + 12 < side; y += 14) {
    for (int x = 4; x + 12 < side; x += 14) image(y + random(8), x + random(8)) = height;
  }
  return image;
}

/// Rows of figures, with strokes one pixel wide and full stops of one pixel, beside a grey ramp.
cv::Mat1b page_of_figures() {
  cv::Mat1b page(112, 192, 230);
  for (int y = 12; y < page.rows; y += 14) {
    cv::putText(page, "0 5 mg 12 75 ml", {2, y}, cv::FONT_HERSHEY_PLAIN, 0.8, 20);
    page(y, 13) = page(y, 78) = 20;
  }
  for (int y = 0; y < page.rows; ++y) page({150, y, 42, 1}) = 60 + y;
  return page;
}

}  // namespace

TEST_CASE("whatever was predicted, local means come back") {
  const cv::Mat1f samples = with_gaussian_noise(cv::Mat1f(200, 300, 100), 10);
  cv::Mat1f restored(samples.size());
  for (int x = 0; x < restored.cols; ++x) restored.col(x) = 80 + 0.03 * x;
  denoising::keep_local_means(samples, {.range = {0, 200}, .variance = {{0}, {100}}}, restored);
  CHECK(cv::mean(restored)[0] == Approx(cv::mean(samples)[0]).margin(0.03));
  CHECK(cv::norm(restored, blurred(samples, 24), cv::NORM_INF) < 1);
}

TEST_CASE("less than a photon a pixel keeps its light, in floats and in whole numbers") {
  cv::Mat1f light(160, 160, 0.0F);
  cv::circle(light, {50, 60}, 25, 1.5, -1);
  light = blurred(light, 6) + 0.1;
  std::mt19937 random(1);
  cv::Mat1f counts = light.clone();
  for (float& count : counts) count = static_cast<float>(std::poisson_distribution(count)(random));

  for (const cv::Mat& image : std::vector<cv::Mat>{counts, cv::Mat1w(counts)}) {
    const cv::Mat result = denoised(image);
    const cv::Rect dark(100, 0, 60, 160);
    CHECK(cv::sum(result)[0] == Approx(cv::sum(counts)[0]).epsilon(0.01));
    CHECK(cv::sum(result(dark))[0] == Approx(cv::sum(counts(dark))[0]).epsilon(0.08));
    CHECK(gain_in_db(blurred(light, 1.5), blurred(counts, 1.5), blurred(result, 1.5)) > 3);
  }
}

TEST_CASE("stars keep their peaks, saturated ones too, while the sky is calmed") {
  for (const float height : {250.0F, 2000.0F}) {
    const cv::Mat1b clean = cv::Mat1f(blurred(points(160, height), 0.6) + 25);
    const cv::Mat1b noisy = with_gaussian_noise(clean, 6);
    const cv::Mat1b result = denoised(noisy);
    const cv::Mat peaks = points(160, 1) > 0;
    CHECK(cv::mean(result, peaks)[0] - 25 > 0.93 * (cv::mean(clean, peaks)[0] - 25));
    CHECK(gain_in_db(clean, noisy, result) > 5);
  }
}

TEST_CASE("a sky with missing pixels is calmed, however bright its stars") {
  const cv::Mat1f clean = blurred(points(96, 1e5F), 0.6) + 25;
  cv::Mat1f noisy = with_gaussian_noise(clean, 3);
  noisy(1, 1) = NAN;
  CHECK(cv::norm(denoised(noisy), clean, cv::NORM_L1) <
        0.6 * cv::norm(with_gaussian_noise(clean, 3), clean, cv::NORM_L1));
}

TEST_CASE("a page that is full of small text, of dots or of dithering is not taken for impulses") {
  cv::Mat1b text(160, 192, 255);
  for (int y = 6; y < text.rows; y += 9) {
    cv::putText(text, "3.14 a bed, 2.71 see; 0.58 be.ad 1.41 edge 6.02 bead", {-y % 7, y},
                cv::FONT_HERSHEY_PLAIN, 0.5, 0);
  }
  cv::Mat1b dots = cv::Mat1f(200 - points(192, 170).rowRange(0, 160));
  for (cv::Mat1b& page : std::vector{text, dots}) {
    for (int y = 0; y < page.rows; ++y) page({180, y, 12, 1}) = 60 + y;
    CHECK(cv::norm(denoised(page), page) == 0);
    for (const double sigma : {3, 12}) {
      CHECK(cv::norm(denoised(with_gaussian_noise(page, sigma)), page, cv::NORM_INF) < 9 * sigma);
    }
  }

  cv::Mat1b dithered(100, 150);
  cv::Mat1f errors(dithered.size() + cv::Size(2, 1), 0.0F);
  for (int y = 0; y < dithered.rows; ++y) {
    for (int x = 0; x < dithered.cols; ++x) {  // By Floyd and Steinberg's error diffusion.
      const float wanted = 30.0F + x + y / 2.0F + errors(y, x + 1);
      dithered(y, x) = wanted > 127 ? 255 : 0;
      errors({x, y, 3, 2}) +=
          cv::Mat(cv::Matx23f(0, 0, 7, 3, 5, 1) * ((wanted - dithered(y, x)) / 16));
    }
  }
  CHECK(cv::norm(denoised(dithered), dithered) == 0);
}

TEST_CASE("text keeps its full stops: exactly if it is clean, and legibly under noise") {
  const cv::Mat1b page = page_of_figures();
  CHECK(cv::norm(denoised(page), page) == 0);
  const cv::Mat1b noisy = with_gaussian_noise(page, 10);
  const cv::Mat1b result = denoised(noisy);
  CHECK(cv::norm(result, page, cv::NORM_INF) < 50);
  CHECK(gain_in_db(page, noisy, result) > 5);
}
