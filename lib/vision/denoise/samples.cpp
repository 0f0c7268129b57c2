#include "denoise/samples.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <opencv2/core.hpp>
#include <stdexcept>

namespace normprod::denoising {
namespace {

/// Calls `work` with a value of the type of the image's samples.
template <class Work>
auto with_sample_type(const cv::Mat& image, Work work) {
  if (image.depth() == CV_8U) return work(std::uint8_t{});
  if (image.depth() == CV_16U) return work(std::uint16_t{});
  return work(float{});
}

/// Rounds up as often as keeps the mean over any small area, by the R2 sequence (Roberts, 2018).
float dithered(float value, std::uint32_t y, std::uint32_t x) {
  const float threshold = 0x1p-32F * static_cast<float>(0xC13FA9A9U * x + 0x91E10DA6U * y);
  const float below = std::floor(value);
  return value - below > threshold ? below + 1 : below;
}

}  // namespace

Planes read_samples(const cv::Mat& image, const cv::Mat& mask, cv::Rect area) {
  const cv::Mat part = image(area);
  const int channels = image.channels();
  return with_sample_type(image, [&]<class T>(T /*type*/) {
    return planes_of(colour_count(image), [&](std::size_t c) {
      cv::Mat1f plane = plane_of(
          area.size(), [samples = part.ptr<T>() + c, pitch = part.step1(), channels](int y, int x) {
            const float value = samples[y * pitch + x * channels];
            return std::is_integral_v<T> || std::abs(value) <= largest_sample ? value : NAN;
          });
      if (!mask.empty()) plane.setTo(NAN, mask(area) == 0);
      return plane;
    });
  });
}

void write_samples(const Planes& planes, cv::Rect area, bool dither, cv::Mat& image) {
  const int channels = image.channels();
  dither &= image.depth() != CV_32F;
  with_sample_type(image, [&]<class T>(T /*type*/) {
    tbb::parallel_for(0, area.height, [&](int y) {
      for (int c = 0; c < colour_count(image); ++c) {
        const float* in = planes[c % planes.size()][y];
        T* out = image.ptr<T>(area.y + y, area.x) + c;
        for (int x = 0; x < area.width; ++x) {
          out[x * channels] =
              cv::saturate_cast<T>(dither ? dithered(in[x], area.y + y, area.x + x) : in[x]);
        }
      }
    });
  });
}

cv::Mat grey_if_colourless(const cv::Mat& image) {
  if (colour_count(image) == 1) return image;
  const std::size_t size = image.elemSize1();
  for (int y = 0; y < image.rows; ++y) {
    for (int x = 0; x < image.cols; ++x) {
      if (std::memcmp(image.ptr(y, x), image.ptr(y, x) + size, 2 * size) != 0) return image;
    }
  }
  cv::Mat grey;
  cv::extractChannel(image, grey, 0);
  return grey;
}

ValueRange value_range(const cv::Mat& image, const cv::Mat& mask) {
  constexpr int band = 16;
  std::vector<ValueRange> bands((image.rows + band - 1) / band);
  tbb::parallel_for(0, image.rows, band, [&](int top) {
    float low = INFINITY;
    float high = -INFINITY;
    const cv::Rect area(0, top, image.cols, std::min(band, image.rows - top));
    for (const cv::Mat1f& plane : read_samples(image, mask, area)) {
      const float* values = plane[0];
      const int count = area.area();
#pragma omp simd reduction(min : low) reduction(max : high)
      for (int k = 0; k < count; ++k) {
        // NaN loses every comparison.
        low = values[k] < low ? values[k] : low;
        high = values[k] > high ? values[k] : high;
      }
    }
    bands[top / band] = {low, high};
  });
  const ValueRange range{std::ranges::min(bands, {}, &ValueRange::low).low,
                         std::ranges::max(bands, {}, &ValueRange::high).high};
  if (range.low > range.high) {
    throw std::invalid_argument("every pixel is masked or missing, so there is nothing to go on");
  }
  return range;
}

Planes representative_samples(const cv::Mat& image, const cv::Mat& mask) {
  constexpr int side = 48;
  constexpr int most_blocks = 16;
  const auto blocks = [](int length) { return length <= side * most_blocks ? 1 : most_blocks; };
  const cv::Size count(blocks(image.cols), blocks(image.rows));
  const cv::Size block(count.width == 1 ? image.cols : side, count.height == 1 ? image.rows : side);
  if (count.area() == 1) return read_samples(image, mask, {{}, block});

  const auto start = [](int index, int room) {
    return static_cast<int>(std::int64_t{room} * index / (most_blocks - 1));
  };
  Planes mosaic = planes_of(colour_count(image), [&](std::size_t /*c*/) {
    return cv::Mat1f(count.height * block.height, count.width * block.width);
  });
  tbb::parallel_for(0, count.area(), [&](int k) {
    const cv::Point at(k % count.width, k / count.width);
    const cv::Point from(start(at.x, image.cols - block.width),
                         start(at.y, image.rows - block.height));
    const Planes planes = read_samples(image, mask, {from, block});
    for (std::size_t c = 0; c < planes.size(); ++c) {
      planes[c].copyTo(mosaic[c]({{at.x * block.width, at.y * block.height}, block}));
    }
  });
  return mosaic;
}

}  // namespace normprod::denoising
