#include "denoise/samples.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <opencv2/core.hpp>
#include <span>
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

/// From −½ to ½, and spread evenly over any small area: the R2 sequence (Roberts, 2018).
float dither_at(std::uint32_t y, std::uint32_t x) {
  return 0x1p-32F * static_cast<float>(static_cast<std::int32_t>(0xC13FA9A9U * x + 0x91E10DA6U * y));
}

}  // namespace

Planes read_samples(const cv::Mat& image, const cv::Mat& mask, cv::Rect area) {
  const cv::Mat part = image(area);
  const cv::Mat1b known = mask.empty() ? mask : mask(area);
  const int channels = image.channels();
  return with_sample_type(image, [&]<class T>(T /*type*/) {
    return planes_of(colour_count(image), [&](std::size_t c) {
      return plane_of(area.size(), [&](int y, int x) {
        const float value = part.ptr<T>(y)[x * channels + c];
        const bool present = std::abs(value) <= largest_sample && (!known.data || known(y, x));
        return present ? value : std::numeric_limits<float>::quiet_NaN();
      });
    });
  });
}

void write_samples(const Planes& planes, cv::Rect area, bool dither, cv::Mat& image) {
  const int channels = image.channels();
  const float dither_height = dither && image.depth() != CV_32F ? 0.98F : 0;
  with_sample_type(image, [&]<class T>(T /*type*/) {
    tbb::parallel_for(0, area.height, [&](int y) {
      for (int c = 0; c < colour_count(image); ++c) {
        const float* in = planes[c % planes.size()][y];
        T* out = image.ptr<T>(area.y + y, area.x) + c;
        for (int x = 0; x < area.width; ++x) {
          const float nudge = dither_height * dither_at(area.y + y, area.x + x);
          out[x * channels] = cv::saturate_cast<T>(in[x] + nudge);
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
  std::vector<ValueRange> bands((image.rows + band - 1) / band, {INFINITY, -INFINITY});
  tbb::parallel_for(0, image.rows, band, [&](int top) {
    ValueRange range = bands[top / band];
    const cv::Rect area(0, top, image.cols, std::min(band, image.rows - top));
    for (const cv::Mat1f& plane : read_samples(image, mask, area)) {
      // With this order of arguments, NaN loses every comparison.
      for (const float value : std::span(plane[0], plane.total())) {
        range = {std::min(range.low, value), std::max(range.high, value)};
      }
    }
    bands[top / band] = range;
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
