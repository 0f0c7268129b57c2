#include "image/codecs.h"

#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace normprod::codecs {
namespace {

/// Before version 4.5, libtiff has one error handler for the whole process.
thread_local char last_error[200];

void require(bool holds) {
  if (!holds) throw FormatError(std::string("the TIFF is truncated or damaged: ") + last_error);
}

/// A TIFF in memory.
class Tiff {
 public:
  explicit Tiff(std::string_view input) : input_(input) { open("rm"); }
  explicit Tiff(std::string* output, bool big) : output_(output) { open(big ? "w8" : "w"); }
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;
  ~Tiff() { TIFFClose(handle_); }

  operator TIFF*() const { return handle_; }

  template <class T>
  T field(ttag_t tag, T missing = 0) const {
    TIFFGetFieldDefaulted(handle_, tag, &missing);
    return missing;
  }

 private:
  static Tiff& self(thandle_t handle) { return *static_cast<Tiff*>(handle); }
  std::string_view bytes() const { return output_ != nullptr ? *output_ : input_; }

  static tmsize_t read(thandle_t handle, void* to, tmsize_t count) {
    Tiff& file = self(handle);
    if (file.position_ >= file.bytes().size()) return 0;
    const std::size_t copied = file.bytes().copy(static_cast<char*>(to), count, file.position_);
    file.position_ += copied;
    return static_cast<tmsize_t>(copied);
  }

  static tmsize_t write(thandle_t handle, void* from, tmsize_t count) {
    Tiff& file = self(handle);
    file.output_->resize(std::max<std::size_t>(file.output_->size(), file.position_ + count));
    std::memcpy(file.output_->data() + file.position_, from, count);
    file.position_ += count;
    return count;
  }

  static toff_t size(thandle_t handle) { return self(handle).bytes().size(); }

  static toff_t seek(thandle_t handle, toff_t offset, int from) {
    toff_t& position = self(handle).position_;
    return position = offset + (from == SEEK_CUR ? position : from == SEEK_END ? size(handle) : 0);
  }

  void open(const char* mode) {
    static std::once_flag handlers_set;
    std::call_once(handlers_set, [] {
      TIFFSetWarningHandler(nullptr);
      TIFFSetErrorHandler([](const char* /*module*/, const char* format, va_list arguments) {
        std::vsnprintf(last_error, sizeof last_error, format, arguments);
      });
    });
    std::strcpy(last_error, "its pixels cannot be decoded");
    const auto close = [](thandle_t) { return 0; };
    handle_ = TIFFClientOpen("image", mode, this, read, write, seek, close, size, nullptr, nullptr);
    require(handle_ != nullptr);
  }

  std::string_view input_;
  std::string* output_ = nullptr;
  toff_t position_ = 0;
  TIFF* handle_ = nullptr;
};

/// Reading one slice of a stack would silently drop the rest. Previews and masks do not count.
void refuse_stack(const Tiff& tiff) {
  while (TIFFLastDirectory(tiff) == 0 && TIFFReadDirectory(tiff) != 0) {
    if ((tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) &
         (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      throw FormatError("the TIFF holds several pages; split it, and give their folder");
    }
  }
}

/// The OpenCV depth of the samples, or −1.
int sample_depth(const Tiff& tiff) {
  struct Kind {
    int format, bits, depth;
  };
  for (const Kind kind : {Kind{SAMPLEFORMAT_UINT, 8, CV_8U},
                          {SAMPLEFORMAT_UINT, 16, CV_16U},
                          {SAMPLEFORMAT_INT, 16, CV_16S},
                          {SAMPLEFORMAT_INT, 32, CV_32S},
                          {SAMPLEFORMAT_IEEEFP, 16, CV_16F},
                          {SAMPLEFORMAT_IEEEFP, 32, CV_32F},
                          {SAMPLEFORMAT_IEEEFP, 64, CV_64F}}) {
    if (kind.format == tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT) &&
        kind.bits == tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)) {
      return kind.depth;
    }
  }
  return -1;
}

/// Of a tile, or of a strip.
cv::Size block_size(const Tiff& tiff, cv::Size image, std::size_t file_bytes) {
  constexpr double best_ratio = 50'000;  // Of Zstandard, on a blank image.
  const bool compressed = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
  const double least_bytes =
      tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) / 8.0 / (compressed ? best_ratio : 1);
  check_claimed_size(image.width, image.height, least_bytes, file_bytes);
  if (TIFFIsTiled(tiff) == 0) {
    const auto rows = tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP);
    return {image.width, static_cast<int>(std::clamp<std::uint32_t>(rows, 1, image.height))};
  }
  const auto width = tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH);
  const auto height = tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH);
  check_claimed_size(width, height, least_bytes, file_bytes);
  return {static_cast<int>(width), static_cast<int>(height)};
}

/// Grey or RGB samples as they are stored, in strips or tiles.
cv::Mat read_plane(const Tiff& tiff, cv::Size size, cv::Size block_size, int type, int plane) {
  cv::Mat image(size, type);
  cv::Mat block(block_size, type);
  for (int y = 0; y < size.height; y += block.rows) {
    for (int x = 0; x < size.width; x += block.cols) {
      const cv::Rect area = cv::Rect({x, y}, block_size) & cv::Rect({}, size);
      const auto bytes = static_cast<tmsize_t>(area.height * block.step);
      require(
          bytes ==
          (TIFFIsTiled(tiff) != 0
               ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, plane), block.data, bytes)
               : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), block.data, bytes)));
      block(cv::Rect({}, area.size())).copyTo(image(area));
    }
  }
  return image;
}

cv::Mat read_samples(const Tiff& tiff, cv::Size size, cv::Size block, int depth, int channels) {
  cv::Mat image;
  if (tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG) {
    image = read_plane(tiff, size, block, CV_MAKETYPE(depth, channels), 0);
  } else {
    std::vector<cv::Mat> planes(channels);
    for (int plane = 0; plane < channels; ++plane) {
      planes[plane] = read_plane(tiff, size, block, depth, plane);
    }
    cv::merge(planes, image);
  }
  if (depth != CV_8U && depth != CV_16U) image.convertTo(image, CV_32F);
  return swap_red_and_blue(image);
}

/// Palettes, bitmaps, YCbCr and CMYK, which libtiff turns into 8-bit colour.
cv::Mat read_converted(const Tiff& tiff, cv::Size size, int orientation, bool is_grey) {
  cv::Mat image(size, CV_8UC4);
  // Asked for the file's own orientation, libtiff leaves the rows as they are.
  require(TIFFReadRGBAImageOriented(tiff, size.width, size.height, image.ptr<std::uint32_t>(),
                                    orientation, /*stop on error*/ 1) != 0);
  cv::cvtColor(image, image, is_grey ? cv::COLOR_RGBA2GRAY : cv::COLOR_RGBA2BGR);
  return image;
}

cv::Mat read_stored(const Tiff& tiff, int orientation, std::size_t file_bytes) {
  const auto width = tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  const auto height = tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  check_claimed_size(width, height, 0, file_bytes);
  const cv::Size size(static_cast<int>(width), static_cast<int>(height));
  const cv::Size block = block_size(tiff, size, file_bytes);

  const int channels = tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const int bits = tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const int colours = tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const bool is_grey = colours == PHOTOMETRIC_MINISBLACK || colours == PHOTOMETRIC_MINISWHITE;
  const int depth = sample_depth(tiff);
  if (channels <= 4 && depth >= 0 && (is_grey || colours == PHOTOMETRIC_RGB)) {
    cv::Mat image = read_samples(tiff, size, block, depth, channels);
    if (colours == PHOTOMETRIC_MINISWHITE && channels == 1 && image.depth() != CV_32F) {
      cv::bitwise_not(image, image);
    }
    return image;
  }
  if (channels <= 4 && bits <= 8) return read_converted(tiff, size, orientation, is_grey);
  throw FormatError(fmt::format(
      "a TIFF with {} channels of these {}-bit samples is not supported; convert it to grey or "
      "RGB, with 8-bit, 16-bit or float samples",
      channels, bits));
}

}  // namespace

cv::Mat decode_tiff(std::string_view bytes) {
  const Tiff tiff(bytes);
  const int orientation = tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  const cv::Mat stored = read_stored(tiff, orientation, bytes.size());
  refuse_stack(tiff);
  return upright(stored, orientation);
}

std::string encode_tiff(const cv::Mat& image) {
  std::string bytes;
  {
    const Tiff tiff(&bytes, /*big=*/image.total() * image.elemSize() > 4'000'000'000);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image.cols);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image.rows);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, image.channels());
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * image.elemSize1()));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 image.depth() == CV_32F ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 image.channels() < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff, 0));
    const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    if (image.channels() % 2 == 0) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
    for (int y = 0; y < image.rows; ++y) {
      require(TIFFWriteScanline(tiff, swap_red_and_blue(image.row(y)).data, y) == 1);
    }
    require(TIFFFlush(tiff) == 1);
  }
  return bytes;
}

}  // namespace normprod::codecs
