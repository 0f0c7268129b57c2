#include <normprod/vision/image_quality.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "denoise/samples.h"

namespace normprod {
namespace {

constexpr int reach = 5;
constexpr int band = 64;

/// Over the samples that count: their number, squared errors and similarities.
using Sums = cv::Vec3d;

/// `rows` are those to count; the others are there for the window. Values are shares of the peak.
Sums compare(cv::Mat1d image, cv::Mat1d truth, cv::Range rows) {
  const cv::Mat known = cv::abs(image - truth) >= 0;
  image.setTo(0, ~known);
  truth.setTo(0, ~known);
  const auto mean = [rows](const cv::Mat& plane) {
    cv::Mat result;
    cv::GaussianBlur(plane, result, {2 * reach + 1, 2 * reach + 1}, 1.5);
    return result.rowRange(rows);
  };
  const cv::Mat a = mean(image);
  const cv::Mat b = mean(truth);
  const cv::Mat product = a.mul(b);
  const cv::Mat squares = a.mul(a) + b.mul(b);
  const cv::Mat covariance = mean(image.mul(truth)) - product;
  const cv::Mat variances = mean(image.mul(image) + truth.mul(truth)) - squares;
  constexpr double c1 = 0.01 * 0.01;
  constexpr double c2 = 0.03 * 0.03;
  const cv::Mat similarity =
      (2 * product + c1).mul(2 * covariance + c2) / (squares + c1).mul(variances + c2);
  const double count = cv::countNonZero(known.rowRange(rows));
  return {count, cv::norm(image.rowRange(rows), truth.rowRange(rows), cv::NORM_L2SQR),
          count * cv::mean(similarity, known.rowRange(rows))[0]};
}

double peak_of(const cv::Mat& truth) {
  if (truth.depth() == CV_8U) return 255;
  if (truth.depth() == CV_16U) return 65535;
  return std::max(1.0F, denoising::value_range(truth, {}).span());
}

}  // namespace

ImageQuality image_quality(const cv::Mat& image, const cv::Mat& truth) {
  if (image.size() != truth.size() || image.depth() != truth.depth() ||
      colour_count(image) != colour_count(truth)) {
    throw std::invalid_argument("the truth must have the image's size, depth and colours");
  }
  const double peak = peak_of(truth);
  std::vector<Sums> bands((image.rows + band - 1) / band);
  tbb::parallel_for(0, image.rows, band, [&](int top) {
    const int bottom = std::min(top + band, image.rows);
    const cv::Rect area(cv::Point(0, std::max(top - reach, 0)),
                        cv::Point(image.cols, std::min(bottom + reach, image.rows)));
    const denoising::Planes ours = denoising::read_samples(image, {}, area);
    const denoising::Planes theirs = denoising::read_samples(truth, {}, area);
    for (std::size_t c = 0; c < ours.size(); ++c) {
      bands[top / band] += compare(cv::Mat1d(ours[c]) / peak, cv::Mat1d(theirs[c]) / peak,
                                   {top - area.y, bottom - area.y});
    }
  });
  Sums sums;
  for (const Sums& part : bands) sums += part;
  return {-10 * std::log10(sums[1] / sums[0]), sums[2] / sums[0]};
}

}  // namespace normprod
