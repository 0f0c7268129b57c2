// The library beside what the trainer stored: PyTorch's results, in bfloat16, for the same weights.

#include <normprod/io/image.h>
#include <normprod/vision/denoise.h>

#include "catch.h"
#include "denoise/noise/noise_network.h"
#include "each_instruction_set.h"

#include <cmath>

using namespace normprod;

TEST_CASE("the noise network finds the levels that it finds in PyTorch") {
  const cv::Mat noisy = read_image(STORED "noisy.png");
  const cv::Mat1f expected = read_image(STORED "levels.pfm");
  const denoising::Observation seen(
      denoising::read_samples(noisy, read_image(STORED "mask.png"), {{}, noisy.size()}), {0, 255});
  for_each_instruction_set([&] {
    const denoising::Cells cells = denoising::measure_cells(seen);
    REQUIRE(cells.size == expected.size());
    for (int k = 0; k < cells.size.area(); ++k) {
      CHECK(std::exp(cells.all[k].log_level) == Approx(expected(k)).epsilon(0.01));
    }
  });
}

TEST_CASE("the learned field has the optimum that it has in PyTorch") {
  const cv::Mat noisy = read_image(STORED "noisy.png");
  const DenoiseOptions options{
      .sigma = 20, .mask = read_image(STORED "mask.png"), .result_depth = CV_32F};
  const cv::Mat expected = cv::min(cv::max(read_image(STORED "restored.pfm").reshape(1), 0), 255);
  for_each_instruction_set([&] {
    const cv::Mat result = Denoiser(noisy, options).solve({.relative_gap = 1e-7}).image;
    // Only the library restores local means, which moves each colour as a whole.
    cv::Scalar shift;
    cv::Scalar scatter;
    cv::meanStdDev(result - expected.reshape(3), shift, scatter);
    CHECK(cv::norm(shift, cv::NORM_INF) < 1);
    CHECK(cv::norm(scatter, cv::NORM_INF) < 0.3);
  });
}
