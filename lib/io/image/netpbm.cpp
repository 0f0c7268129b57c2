// PGM, PPM and PFM. libvips counts its own reader as unsafe for untrusted files.

#include "file/byte_order.h"
#include "image/codecs.h"
#include "image/samples.h"

#include <fmt/core.h>
#include <normprod/io/text_file.h>

#include <cmath>
#include <cstring>
#include <opencv2/core.hpp>

namespace normprod::codecs {
namespace {

constexpr std::string_view blanks = " \t\r\n\v\f";

std::string_view take_word(std::string_view& rest) {
  const auto skip_to = [&](std::size_t at) { rest.remove_prefix(std::min(at, rest.size())); };
  skip_to(rest.find_first_not_of(blanks));
  while (rest.starts_with('#')) {
    skip_to(rest.find_first_of("\r\n"));
    skip_to(rest.find_first_not_of(blanks));
  }
  const std::string_view word = rest.substr(0, rest.find_first_of(blanks));
  if (word.empty()) throw FormatError("the image is truncated");
  skip_to(word.size());
  return word;
}

int take_integer(std::string_view& rest, std::string_view what, int least, int most) {
  const std::string_view word = take_word(rest);
  const auto value = parse_integer(word);
  if (value && *value >= least && *value <= most) return static_cast<int>(*value);
  throw FormatError(fmt::format("{} is {}, but must be a whole number from {} to {}", what,
                                in_quotes(word), least, most));
}

/// `rest` starts at the one blank that ends the header.
cv::Mat take_binary(std::string_view rest, cv::Size size, int type, std::endian order) {
  const std::size_t bytes = static_cast<std::size_t>(size.area()) * CV_ELEM_SIZE(type);
  const bool header_ends_in_crlf = rest.starts_with("\r\n") && rest.size() == bytes + 2;
  if (!rest.empty()) rest.remove_prefix(header_ends_in_crlf ? 2 : 1);
  check_claimed_size(size.width, size.height, CV_ELEM_SIZE(type), rest.size());
  cv::Mat image(size, type);
  std::memcpy(image.data, rest.data(), bytes);
  convert_byte_order(image.data, bytes / image.elemSize1(), image.elemSize1(), order);
  return image;
}

cv::Mat take_pfm(std::string_view rest, cv::Size size, int channels) {
  // Only the sign of the scale counts: Middlebury's files say −0.003922 and mean nothing by it.
  const double scale = parse_number(take_word(rest)).value_or(0);
  if (!std::isnormal(scale)) throw FormatError("the PFM's scale must be a number other than 0");
  cv::Mat image = take_binary(rest, size, CV_32FC(channels),
                              scale < 0 ? std::endian::little : std::endian::big);
  cv::flip(image, image, 0);
  return image;
}

cv::Mat take_pnm(std::string_view rest, cv::Size size, int channels, int white, bool is_text) {
  const int type = CV_MAKETYPE(white < 256 ? CV_8U : CV_16U, channels);
  if (!is_text) return take_binary(rest, size, type, std::endian::big);
  check_claimed_size(size.width, size.height, 2 * channels, rest.size());
  cv::Mat_<std::uint16_t> samples(size.height, size.width * channels);
  for (auto& sample : samples) sample = take_integer(rest, "a sample", 0, white);
  return converted(samples.reshape(channels), CV_MAT_DEPTH(type));
}

}  // namespace

ImageFile decode_netpbm(std::string_view bytes) {
  const char kind = bytes.at(1);
  std::string_view rest = bytes.substr(2);
  const int width = take_integer(rest, "the width", 1, INT_MAX);
  const int height = take_integer(rest, "the height", 1, INT_MAX);
  check_claimed_size(width, height, 1, rest.size());
  const int channels = kind == '3' || kind == '6' || kind == 'F' ? 3 : 1;
  if (kind == 'f' || kind == 'F') {
    return file_of({{swap_red_and_blue(take_pfm(rest, {width, height}, channels))}});
  }
  const int white = take_integer(rest, "the largest value", 1, 65535);
  const cv::Mat image = take_pnm(rest, {width, height}, channels, white, kind <= '3');
  Page page{{swap_red_and_blue(image)}};
  // Some writers exceed their own maxval, which then means nothing.
  if (white < full_scale(image.depth()) && cv::norm(image, cv::NORM_INF) <= white) {
    page.storage.white = white;
  }
  return file_of(std::move(page));
}

std::string encode_netpbm(const ImageFile& file) {
  const Page& page = file.pages[0];
  const cv::Mat& image = page.planes[0];
  const bool is_grey = image.channels() == 1;
  const bool is_float = image.depth() == CV_32F;
  std::string bytes =
      is_float ? fmt::format("P{}\n{} {}\n-1\n", is_grey ? 'f' : 'F', image.cols, image.rows)
               : fmt::format("P{}\n{} {}\n{}\n", is_grey ? 5 : 6, image.cols, image.rows,
                             page.storage.white.value_or(full_scale(image.depth())));
  const std::size_t header = bytes.size();
  bytes.reserve(header + image.total() * image.elemSize());
  for (int y = 0; y < image.rows; ++y) {
    const cv::Mat row = swap_red_and_blue(image.row(is_float ? image.rows - 1 - y : y));
    bytes.append(row.ptr<char>(), row.cols * row.elemSize());
  }
  convert_byte_order(&bytes[header], image.total() * image.channels(), image.elemSize1(),
                     is_float ? std::endian::little : std::endian::big);
  return bytes;
}

}  // namespace normprod::codecs
