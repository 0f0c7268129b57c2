#include "denoise/learned/local_means.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace normprod::denoising {
namespace {

/// Means are those of a Gaussian window of one cell's deviation. A narrower one would put blotches
/// of noise back.
constexpr int cell_side = 24;
/// Clipping moves the mean of Gaussian noise by up to this many deviations, times the share
/// clipped.
constexpr float shift_by_clipping = 0.8F;

enum Sum { count, gain, at_low, at_high };

/// Over the samples that are there, in each of the cells that share the picture evenly.
cv::Mat4f cell_sums(const cv::Mat1f& samples, const cv::Mat1f& restored, ValueRange range) {
  cv::Mat4f sums((samples.rows - 1) / cell_side + 1, (samples.cols - 1) / cell_side + 1,
                 cv::Vec4f());
  const auto part = [](int length, int parts, int k) {
    return cv::Range(std::int64_t{length} * k / parts, std::int64_t{length} * (k + 1) / parts);
  };
  tbb::parallel_for(0, sums.rows, [&](int row) {
    const cv::Range rows = part(samples.rows, sums.rows, row);
    for (int column = 0; column < sums.cols; ++column) {
      const cv::Range columns = part(samples.cols, sums.cols, column);
      float present = 0;
      float gained = 0;
      float low = 0;
      float high = 0;
      for (int y = rows.start; y < rows.end; ++y) {
        const float* before = samples[y];
        const float* after = restored[y];
#pragma omp simd reduction(+ : present, gained, low, high)
        for (int x = columns.start; x < columns.end; ++x) {
          const float change = after[x] - before[x];
          present += std::isnan(change) ? 0.0F : 1.0F;
          gained += std::isnan(change) ? 0.0F : change;
          low += before[x] == range.low ? 1.0F : 0.0F;
          high += before[x] == range.high ? 1.0F : 0.0F;
        }
      }
      sums(row, column) = {present, gained, low, high};
    }
  });
  return sums;
}

}  // namespace

void keep_local_means(const cv::Mat1f& samples, const NoiseModel& noise, cv::Mat1f& restored) {
  cv::Mat4f sums = cell_sums(samples, restored, noise.range);
  cv::GaussianBlur(sums, sums, {5, 5}, 1, 1, cv::BORDER_REFLECT);
  const auto leeway = [&](bool clipped, float end) {
    return clipped ? shift_by_clipping * static_cast<float>(std::sqrt(noise.variance(end))) : 0;
  };
  const float down = leeway(noise.clipping.low, noise.range.low);
  const float up = leeway(noise.clipping.high, noise.range.high);
  const cv::Mat1f excess = plane_of(sums.size(), [&](int y, int x) {
    const cv::Vec4f& sum = sums(y, x);
    const float explained = std::clamp(sum[gain], -down * sum[at_low], up * sum[at_high]);
    return (sum[gain] - explained) / std::max(sum[count], 1.0F);
  });
  const cv::Mat1f spread = resized(excess, restored.size());
  tbb::parallel_for(0, restored.rows, [&, range = noise.range](int y) {
    float* row = restored[y];
    for (int x = 0; x < restored.cols; ++x) row[x] = range.clamp(row[x] - spread(y, x));
  });
}

}  // namespace normprod::denoising
