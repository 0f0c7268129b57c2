#include "image/samples.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <opencv2/core.hpp>

namespace normprod::codecs {
namespace {

bool is_packed(SampleType type) { return type.bits < 8 || !std::has_single_bit(0U + type.bits); }

/// Calls `work` with a value of the type, if it is an integer that OpenCV lacks.
template <class Work>
bool with_wide_integer(SampleType type, Work work) {
  if (type == SampleType{'u', 32}) return work(std::uint32_t{}), true;
  if (type == SampleType{'u', 64}) return work(std::uint64_t{}), true;
  if (type == SampleType{'i', 64}) return work(std::int64_t{}), true;
  return false;
}

int opencv_depth(SampleType type) {
  if (type.kind == 'f') return type.bits == 16 ? CV_16F : type.bits == 32 ? CV_32F : CV_64F;
  if (type.kind == 'i') return type.bits == 8 ? CV_8S : type.bits == 16 ? CV_16S : CV_32S;
  return type.bits == 8 ? CV_8U : CV_16U;
}

void unpack_row(const std::uint8_t* bytes, int bits, cv::Mat1i& samples) {
  std::uint64_t pending = 0;
  int count = 0;
  for (int& sample : std::span(samples[0], samples.cols)) {
    for (; count < bits; count += 8) pending = pending << 8 | *bytes++;
    count -= bits;
    sample = static_cast<int>(pending >> count & ((1U << bits) - 1));
  }
}

void pack_row(const cv::Mat1i& samples, int bits, std::uint8_t* bytes) {
  std::uint64_t pending = 0;
  int count = 0;
  for (const int sample : std::span(samples[0], samples.cols)) {
    pending = pending << bits | std::clamp<std::int64_t>(sample, 0, (1U << bits) - 1);
    for (count += bits; count >= 8; count -= 8) *bytes++ = pending >> (count - 8);
  }
  if (count > 0) *bytes = pending << (8 - count);
}

}  // namespace

cv::Mat converted(const cv::Mat& image, int depth, double scale) {
  if (image.depth() == depth && scale == 1) return image;
  cv::Mat result;
  image.convertTo(result, depth, scale);
  return result;
}

SampleType type_of_depth(int depth) {
  return {depth == CV_32F ? 'f' : 'u', 8 * CV_ELEM_SIZE1(depth)};
}

int depth_of_type(SampleType type) {
  return type.kind != 'u' || type.bits > 16 ? CV_32F : type.bits > 8 ? CV_16U : CV_8U;
}

double white_of(SampleType type) {
  if (type.kind == 'f') return 1;
  return std::exp2(type.kind == 'i' ? type.bits - 1 : std::max(type.bits, 8)) - 1;
}

SampleType stored_type(const Page& page) {
  return page.storage.type.value_or(type_of_depth(page.planes[0].depth()));
}

cv::Mat unpack(const cv::Mat1b& bytes, SampleType type, int width, int channels) {
  cv::Mat samples(bytes.rows, width * channels, depth_of_type(type));
  cv::Mat1i unpacked(1, is_packed(type) ? samples.cols : 0);
  for (int y = 0; y < bytes.rows; ++y) {
    const auto widen = [&]<class T>(T /*type*/) {
      std::copy_n(bytes.ptr<T>(y), samples.cols, samples.ptr<float>(y));
    };
    if (is_packed(type)) {
      unpack_row(bytes[y], type.bits, unpacked);
      unpacked.convertTo(samples.row(y), samples.depth());
    } else if (!with_wide_integer(type, widen)) {
      cv::Mat(1, samples.cols, opencv_depth(type), bytes.row(y).data)
          .convertTo(samples.row(y), samples.depth());
    }
  }
  return samples.reshape(channels);
}

cv::Mat1b pack(const cv::Mat& image, SampleType type) {
  const cv::Mat samples = image.reshape(1);
  cv::Mat1b bytes(samples.rows, static_cast<int>((std::int64_t{samples.cols} * type.bits + 7) / 8));
  for (int y = 0; y < bytes.rows; ++y) {
    const auto narrow = [&]<class T>(T /*type*/) {
      const double least = std::numeric_limits<T>::min();
      const double most = std::nextafter(static_cast<double>(std::numeric_limits<T>::max()), 0.0);
      const cv::Mat1d values = samples.row(y);
      std::ranges::transform(values, bytes.ptr<T>(y), [&](double value) {
        return static_cast<T>(std::round(std::fmin(std::fmax(value, least), most)));
      });
    };
    if (is_packed(type)) {
      pack_row(samples.row(y), type.bits, bytes[y]);
    } else if (!with_wide_integer(type, narrow)) {
      cv::Mat row(1, samples.cols, opencv_depth(type), bytes[y]);
      // The largest int32 became 2³¹ as a float, which OpenCV would wrap round.
      const bool may_wrap = row.depth() == CV_32S;
      (may_wrap ? cv::Mat(cv::min(samples.row(y), std::nextafter(0x1p31F, 0.0F))) : samples.row(y))
          .convertTo(row, row.depth());
    }
  }
  return bytes;
}

cv::Mat spread(const cv::Mat& samples, int bits) {
  return bits < 8 ? converted(samples, CV_8U, 255.0 / ((1 << bits) - 1)) : samples;
}

cv::Mat unspread(const cv::Mat& levels, int bits) {
  return bits < 8 ? converted(levels, CV_8U, ((1 << bits) - 1) / 255.0) : levels;
}

cv::Mat apply_palette(const cv::Mat& indices, std::span<const cv::Vec3b> palette) {
  cv::Mat3b image(indices.size());
  for (int y = 0; y < image.rows; ++y) {
    const cv::Mat1i row = indices.row(y);
    std::ranges::transform(row, image[y], [&](std::size_t index) {
      return index < palette.size() ? palette[index] : cv::Vec3b();
    });
  }
  const auto is_grey = [](cv::Vec3b colour) { return colour == cv::Vec3b::all(colour[0]); };
  if (!std::ranges::all_of(palette, is_grey)) return image;
  cv::Mat grey;
  cv::extractChannel(image, grey, 0);
  return grey;
}

void turn_upright(Page& page, int orientation) {
  if (orientation < 2 || orientation > 8) return;
  // 5 to 8 are 1 to 4 after a transposition. Those are: as is, mirrored, turned round, upside down.
  constexpr int flip_codes[] = {1, -1, 0};
  for (cv::Mat& plane : page.planes) {
    if (orientation >= 5) plane = cv::Mat(plane.t());
    if (const int flip = (orientation - 1) % 4) cv::flip(plane, plane, flip_codes[flip - 1]);
  }
  if (auto& resolution = page.metadata.resolution; resolution && orientation >= 5) {
    std::swap(resolution->x, resolution->y);
  }
}

}  // namespace normprod::codecs
