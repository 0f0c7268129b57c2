#include "stereo/prepare/view.h"

#include "stereo/rows.h"

#include <normprod/vision/pixels.h>
#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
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

/// The mean of each square. The last row and column are repeated to fill theirs.
template <class T>
void shrink(const cv::Mat_<T>& from, int stride, cv::Mat_<T> to) {
  std::vector<int> sums(static_cast<std::size_t>(to.cols) * stride);
  const float share = 1.0F / static_cast<float>(stride * stride);
  for (int y = 0; y < to.rows; ++y) {
    std::ranges::fill(sums, 0);
    for (int row = y * stride; row < (y + 1) * stride; ++row) {
      const T* line = from[std::min(row, from.rows - 1)];
      std::transform(line, line + from.cols, sums.begin(), sums.begin(), std::plus());
    }
    std::fill(sums.begin() + from.cols, sums.end(), sums[from.cols - 1]);
    T* out = to[y];
    for (auto first = sums.begin(); first != sums.end(); first += stride) {
      *out++ = static_cast<T>(cvRound(share * std::accumulate(first, first + stride, 0)));
    }
  }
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
  if (!std::has_single_bit(static_cast<unsigned>(stride))) {
    return changed(strided(at(1).size(), stride), [=](const cv::Mat& plane, cv::Mat& small) {
      plane.depth() == CV_8U ? shrink<std::uint8_t>(plane, stride, small)
                             : shrink<std::int16_t>(plane, stride, small);
    });
  }
  Pyramid coarser = *this;
  coarser.levels_.erase(coarser.levels_.begin(), coarser.levels_.begin() + level_of(stride));
  return coarser;
}

Pyramid Pyramid::rows(cv::Range band) const {
  Pyramid part = *this;
  for (View& view : part.levels_) {
    view.grey = view.grey.rowRange(band);
    for (cv::Mat1b& plane : view.colour) plane = plane.rowRange(band);
    band = {band.start / 2, (band.end + 1) / 2};
  }
  return part;
}

Pyramid Pyramid::changed(cv::Size size,
                         const std::function<void(const cv::Mat&, cv::Mat&)>& change) const {
  return {size, [&](View& view) {
            tbb::parallel_for(0, 4, [&](int plane) {
              plane < 3 ? change(at(1).colour[plane], view.colour[plane])
                        : change(at(1).grey, view.grey);
            });
          }};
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
