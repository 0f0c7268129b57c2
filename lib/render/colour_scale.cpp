#include "colour_scale.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <opencv2/imgproc.hpp>

namespace normprod {
namespace {

Palette opencv_palette(cv::ColormapTypes map) {
  cv::Mat_<uchar> ramp(1, 256);
  std::iota(ramp.begin(), ramp.end(), 0);
  cv::Mat_<cv::Vec3b> colours;
  cv::applyColorMap(ramp, colours, map);
  return {colours.begin(), colours.end()};
}

Palette class_palette(int count) {
  // Okabe and Ito's colours, which stay apart with any colour vision.
  Palette palette{{178, 114, 0}, {0, 159, 230},  {115, 158, 0},   {66, 228, 240},
                  {0, 94, 213},  {233, 180, 86}, {167, 121, 204}, {0, 0, 0}};
  const bool enough = count <= std::ssize(palette);
  palette.resize(count);
  // Beyond those, steps of about the golden ratio keep neighbouring labels apart.
  for (int label = 0; label < count && !enough; ++label)
    palette[label] = viridis()[label * 157 % 256];
  return palette;
}

/// Float and 16-bit photos seldom fill their type's range.
ValueRange photo_range(std::span<const cv::Mat> images) {
  if (images.front().depth() == CV_8U) return {0, 255};
  const ValueRange range = finite_range(images);
  const bool is_unit =
      images.front().depth() != CV_16U && range.low > -0.5 && range.high > 0.5 && range.high < 1.5;
  if (is_unit) return {0, 1};
  return range;
}

}  // namespace

const Palette& viridis() {
  static const Palette palette = opencv_palette(cv::COLORMAP_VIRIDIS);
  return palette;
}

const Palette& inferno() {
  static const Palette palette = opencv_palette(cv::COLORMAP_INFERNO);
  return palette;
}

ValueRange finite_range(std::span<const cv::Mat> images) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  float low = infinity;
  float high = -infinity;
  cv::Mat_<float> row;
  for (const cv::Mat& image : images) {
    for (int y = 0; y < image.rows; ++y) {
      image.row(y).reshape(1).convertTo(row, CV_32F);
      for (const float value : std::span(row[0], row.cols)) {
        if (!std::isfinite(value)) continue;
        low = std::min(low, value);
        high = std::max(high, value);
      }
    }
  }
  return low <= high ? ValueRange{low, high} : ValueRange{};
}

cv::Mat without_alpha(const cv::Mat& image) {
  if (image.channels() % 2 == 1) return image;
  cv::Mat colours(image.size(), CV_MAKETYPE(image.depth(), image.channels() - 1));
  constexpr int in_place[] = {0, 0, 1, 1, 2, 2};
  cv::mixChannels(&image, 1, &colours, 1, in_place, colours.channels());
  return colours;
}

ColourScale fit_scale(Look look, std::span<const cv::Mat> images) {
  std::vector<cv::Mat> colours(images.size());
  std::ranges::transform(images, colours.begin(), without_alpha);
  ValueRange range = look == Look::photo ? photo_range(colours) : finite_range(colours);
  if (look == Look::classes) {
    range.low = 0;
    return {look, range, class_palette(std::max(1, static_cast<int>(range.high) + 1))};
  }
  if (range.high == range.low) range.high += std::max(1.0, std::abs(range.low));
  return {look, range, look == Look::photo ? Palette{} : viridis()};
}

cv::Mat colourise(const cv::Mat& values, const ColourScale& scale) {
  const ValueRange range = scale.range;
  if (scale.look == Look::photo) {
    const double gain = 255 / (range.high - range.low);
    cv::Mat image;
    without_alpha(values).convertTo(image, CV_8U, gain, -gain * range.low);
    if (image.channels() == 1) cv::cvtColor(image, image, cv::COLOR_GRAY2BGR);
    return image;
  }
  const auto last = static_cast<double>(scale.palette.size() - 1);
  const double gain = last == 0 ? 0 : last / (range.high - range.low);
  cv::Mat_<cv::Vec3b> image(values.size());
  tbb::parallel_for(0, values.rows, [&](int y) {
    const cv::Mat_<float> row = values.row(y);
    for (int x = 0; x < row.cols; ++x) {
      const double place = std::clamp((row(x) - range.low) * gain, 0.0, last);
      image(y, x) = std::isfinite(row(x)) ? scale.palette[cvRound(place)] : no_value_colour;
    }
  });
  return image;
}

}  // namespace normprod
