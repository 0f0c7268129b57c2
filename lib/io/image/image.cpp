#include <normprod/io/image.h>

#include "file/input_file.h"
#include "image/codecs.h"
#include "npy/npy_bytes.h"

#include <fmt/format.h>
#include <normprod/io/limits.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace normprod {

void codecs::check_claimed_size(std::int64_t width, std::int64_t height,
                                double least_bytes_per_pixel, std::size_t file_bytes) {
  if (width < 1 || height < 1) throw FormatError("the image has no pixels");
  if (std::max(width, height) > limits::image_side || width * height > limits::pixels) {
    throw FormatError(fmt::format(
        "the image is {} × {}, which is past the limits of {} megapixels and {} pixels a side",
        width, height, limits::pixels / 1'000'000, limits::image_side));
  }
  if (static_cast<double>(width * height) * least_bytes_per_pixel > file_bytes) {
    throw FormatError(
        fmt::format("the file is truncated: it is too short for {} × {} pixels", width, height));
  }
}

cv::Mat codecs::swap_red_and_blue(const cv::Mat& image) {
  if (image.channels() < 3) return image;
  cv::Mat swapped;
  cv::cvtColor(image, swapped, image.channels() == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA);
  return swapped;
}

namespace {

using namespace codecs;
using namespace std::string_view_literals;

/// Height × width, or height × width × channels in NumPy's usual order: RGB.
cv::Mat decode_npy(std::string_view bytes) {
  NpyArray array = parse_npy(bytes);
  const Shape& shape = array.shape;
  if (shape.size() != 2 && (shape.size() != 3 || shape[2] > 4)) {
    throw FormatError("an image must be height × width, or height × width × 1 to 4 channels");
  }
  check_claimed_size(static_cast<std::int64_t>(shape[1]), static_cast<std::int64_t>(shape[0]), 0,
                     0);
  const NpyHeader header = parse_npy_header(bytes, bytes.size());
  const int depth = header.kind != 'u' || header.size > 2 ? CV_32F
                    : header.size == 1                    ? CV_8U
                                                          : CV_16U;
  cv::Mat image;
  std::visit(
      [&]<class T>(Buffer<T>& numbers) {
        const int type = CV_MAKETYPE(cv::DataType<T>::depth, shape.size() == 3 ? shape[2] : 1);
        cv::Mat(static_cast<int>(shape[0]), static_cast<int>(shape[1]), type, numbers.data())
            .convertTo(image, depth);
      },
      array.numbers);
  return swap_red_and_blue(image);
}

std::string encode_npy(const cv::Mat& image) {
  Shape shape{static_cast<std::size_t>(image.rows), static_cast<std::size_t>(image.cols)};
  if (image.channels() > 1) shape.push_back(image.channels());
  std::string bytes =
      format_npy_header(image.depth() == CV_32F ? 'f' : 'u', image.elemSize1(), shape);
  for (int y = 0; y < image.rows; ++y) {
    const cv::Mat row = swap_red_and_blue(image.row(y));
    bytes.append(row.ptr<char>(), row.cols * row.elemSize());
  }
  return bytes;
}

struct Format {
  std::vector<std::string_view> extensions;
  std::vector<std::string_view> signatures;
  std::vector<int> depths;
  std::vector<int> channels;
  cv::Mat (*decode)(std::string_view);
  std::string (*encode)(const cv::Mat&);

  bool holds(int type) const {
    return std::ranges::count(depths, CV_MAT_DEPTH(type)) > 0 &&
           std::ranges::count(channels, CV_MAT_CN(type)) > 0;
  }
};

const std::vector<Format>& formats() {
  // clang-format off
  static const std::vector<Format> all{
      {{".png"}, {"\x89PNG"}, {CV_8U, CV_16U}, {1, 2, 3, 4}, decode_png, encode_png},
      {{".pfm"}, {"Pf", "PF"}, {CV_32F}, {1, 3}, decode_netpbm, encode_netpbm},
      {{".tif", ".tiff"}, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
       {CV_8U, CV_16U, CV_32F}, {1, 2, 3, 4}, decode_tiff, encode_tiff},
      {{".npy"}, {npy_signature}, {CV_8U, CV_16U, CV_32F}, {1, 2, 3, 4}, decode_npy, encode_npy},
      {{".jpg", ".jpeg"}, {"\xFF\xD8\xFF"}, {CV_8U}, {1, 3}, decode_jpeg, encode_jpeg},
      {{".pgm"}, {"P2", "P5"}, {CV_8U, CV_16U}, {1}, decode_netpbm, encode_netpbm},
      {{".ppm"}, {"P3", "P6"}, {CV_8U, CV_16U}, {3}, decode_netpbm, encode_netpbm},
      {{".pnm"}, {}, {CV_8U, CV_16U}, {1, 3}, decode_netpbm, encode_netpbm},
  };
  // clang-format on
  return all;
}

const Format* format_named(const Path& path) {
  for (const Format& format : formats()) {
    if (std::ranges::count(format.extensions, extension_of(path)) > 0) return &format;
  }
  return nullptr;
}

std::string describe(int type) {
  constexpr std::array channels{"grey", "grey with alpha", "colour", "colour with alpha"};
  const int depth = CV_MAT_DEPTH(type);
  const auto samples = depth == CV_8U ? "8-bit" : depth == CV_16U ? "16-bit" : "float";
  return fmt::format("{} {}", samples, channels.at(CV_MAT_CN(type) - 1));
}

}  // namespace

cv::Mat read_image(const Path& path) {
  return decode_image(path, InputFile(path).read_all(limits::image_file_bytes));
}

cv::Mat decode_image(const Path& path, std::string_view bytes) {
  if (bytes.empty()) throw FileError(path, "the file is empty");
  const auto opens_file = [&](std::string_view signature) { return bytes.starts_with(signature); };
  for (const Format& format : formats()) {
    try {
      if (std::ranges::any_of(format.signatures, opens_file)) return format.decode(bytes);
    } catch (const FormatError& error) {
      throw FileError(path, error.what());
    }
  }
  throw FileError(path, "this is not a PNG, JPEG, TIFF, PGM, PPM, PFM or NPY image; convert it");
}

bool is_image_name(const Path& path) { return format_named(path) != nullptr; }

void check_image_format(const Path& path, int type) {
  const Format* const named = format_named(path);
  if (named != nullptr && named->holds(type)) return;
  std::vector<std::string_view> suitable;
  for (const Format& format : formats()) {
    if (format.holds(type) && !format.signatures.empty()) suitable.push_back(format.extensions[0]);
  }
  const std::string cause = named != nullptr ? "this format cannot hold " + describe(type) + " data"
                                             : "the extension names no image format";
  throw FileError(path, fmt::format("{}; use one of {}", cause, fmt::join(suitable, ", ")));
}

std::string encode_image(const Path& path, const cv::Mat& image) {
  check_image_format(path, image.type());
  try {
    return format_named(path)->encode(image);
  } catch (const FormatError& error) {
    throw FileError(path, error.what());
  }
}

}  // namespace normprod
