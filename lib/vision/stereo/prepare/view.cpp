#include "stereo/prepare/view.h"

#include "stereo/rows.h"

#include <normprod/vision/pixels.h>
#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

namespace normprod::stereo {
namespace {

constexpr float white_level = 235;

struct Levels {
  double black = 0;
  double white = 1;
};

/// Quantiles of a sample, so that a few hot or dead pixels do not set the scale.
Levels levels_of(const cv::Mat& image) {
  const int step = std::max(1, cvRound(std::sqrt(image.total() / 2000.0)));
  std::vector<float> sample;
  cv::Mat row;
  for (int y = std::min(step, image.rows) / 2; y < image.rows; y += step) {
    image.row(y).convertTo(row, CV_32F);
    for (int x = y % std::min(step, image.cols); x < image.cols; x += step) {
      const float* pixel = row.ptr<float>(0, x);
      std::copy_if(pixel, pixel + colour_count(image), std::back_inserter(sample),
                   [](float value) { return std::isfinite(value); });
    }
  }
  if (sample.empty()) return {};
  const auto quantile = [&](double share) {
    const auto place = sample.begin() + static_cast<int>(share * (sample.size() - 1));
    std::nth_element(sample.begin(), place, sample.end());
    return *place;
  };
  Levels levels{quantile(0.002), quantile(0.995)};
  if (levels.white == levels.black) levels = {quantile(0), quantile(1)};
  if (levels.white == levels.black) levels.white += std::max(1.0, std::abs(levels.white));
  return levels;
}

void normalise(const cv::Mat& image, View& view) {
  // Eight times the colour's precision and room above white, with four of them still in 16 bits.
  static constexpr int fine_steps = 8;
  static constexpr std::int16_t brightest = 512 * fine_steps - 1;
  const Levels levels = levels_of(image);
  const double gain = fine_steps * white_level / (levels.white - levels.black);
  const double lift = fine_steps * (255 - white_level) / 2 - gain * levels.black;
  const int width = image.cols;
  const int green = colour_count(image) / 2;

  for_bands(image.rows, [&](int first, int end) {
    cv::Mat fine;
    std::vector<cv::Mat> planes;
    for (int y = first; y < end; ++y) {
      image.row(y).convertTo(fine, CV_16S, gain, lift);
      cv::split(fine, planes);
      const std::array rows{planes[0].ptr<std::int16_t>(), planes[green].ptr<std::int16_t>(),
                            planes[2 * green].ptr<std::int16_t>()};
      for (int channel = 0; channel < 3; ++channel) {
        std::int16_t* row = rows[channel];
        std::uint8_t* out = view.colour[channel][y];
        for (int x = 0, count = width; x < count; ++x) {
          const std::int16_t value = std::min(std::max<std::int16_t>(row[x], 0), brightest);
          row[x] = value;
          out[x] = static_cast<std::uint8_t>(std::min<std::int16_t>(value / fine_steps, 255));
        }
      }
      std::int16_t* grey = view.grey[y];
      for (int x = 0; x < width; ++x) {
        grey[x] = static_cast<std::int16_t>(rows[0][x] + 2 * rows[1][x] + rows[2][x]) >> 1;
      }
    }
  });
}

template <class T>
void halve(const cv::Mat_<T>& from, cv::Mat_<T>& to, int y) {
  const T* upper = from[2 * y];
  const T* lower = from[std::min(2 * y + 1, from.rows - 1)];
  T* out = to[y];
  const int pairs = from.cols / 2;
  for (int x = 0; x < pairs; ++x) {
    out[x] = static_cast<T>(static_cast<std::int16_t>(upper[2 * x] + upper[2 * x + 1] +
                                                      lower[2 * x] + lower[2 * x + 1] + 2) >>
                            2);
  }
  if (pairs < to.cols) out[pairs] = static_cast<T>((upper[2 * pairs] + lower[2 * pairs]) / 2);
}

void halve(const View& view, View& half) {
  for_rows(half.grey.rows, [&](int y) {
    halve(view.grey, half.grey, y);
    for (int channel = 0; channel < 3; ++channel) {
      halve(view.colour[channel], half.colour[channel], y);
    }
  });
}

}  // namespace

Pyramid::Pyramid(cv::Size size, const std::function<void(View&)>& fill) {
  std::vector sizes{size};
  while (sizes.back().area() > 1) sizes.push_back(strided(sizes.back(), 2));
  std::size_t pixels = 0;
  for (const cv::Size level : sizes) pixels += level.area();
  memory_ = std::make_shared<Buffer<std::int16_t>>(pixels + (3 * pixels + 1) / 2);
  std::int16_t* grey = memory_->data();
  auto* colour = reinterpret_cast<std::uint8_t*>(grey + pixels);
  for (const cv::Size level : sizes) {
    View& view = levels_.emplace_back();
    view.grey = cv::Mat1s(level.height, level.width, std::exchange(grey, grey + level.area()));
    for (cv::Mat1b& plane : view.colour) {
      plane = cv::Mat1b(level.height, level.width, std::exchange(colour, colour + level.area()));
    }
  }
  fill(levels_.front());
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    halve(levels_[level - 1], levels_[level]);
  }
}

Pyramid Pyramid::from(int stride) const {
  Pyramid coarser = *this;
  coarser.levels_.erase(coarser.levels_.begin(), coarser.levels_.begin() + level_of(stride));
  return coarser;
}

cv::Mat1f enlarged(const cv::Mat1f& map, int scale, cv::Size size) {
  if (scale == 1) return map;
  cv::Mat1f result(size);
  for_rows(size.height, [&, coarser = log2_of(scale)](int y) {
    const float* from = map[y >> coarser];
    float* to = result[y];
    for (int x = 0; x < size.width; ++x) to[x] = from[x >> coarser];
  });
  return result;
}

Pyramid pyramid_of(const cv::Mat& image) {
  return {image.size(), [&](View& view) { normalise(image, view); }};
}

cv::Mat1b non_finite_pixels(const cv::Mat& image) {
  if (image.depth() != CV_32F && image.depth() != CV_64F) return {};
  const double largest = std::numeric_limits<float>::max();
  cv::Mat1b finite;
  cv::inRange(image, cv::Scalar::all(-largest), cv::Scalar::all(largest), finite);
  return ~finite;
}

cv::Mat1b blank_pixels(const cv::Mat& image) {
  const bool has_alpha = image.channels() % 2 == 0;
  cv::Mat1b blank = non_finite_pixels(image);
  if (has_alpha) {
    cv::Mat alpha;
    cv::extractChannel(image, alpha, image.channels() - 1);
    if (blank.empty()) return alpha == 0;
    blank.setTo(255, alpha == 0);
  }
  return blank;
}

}  // namespace normprod::stereo
