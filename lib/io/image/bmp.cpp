// Windows and OS/2 bitmaps, which libvips would hand to ImageMagick.

#include "image/codecs.h"
#include "image/integers.h"
#include "image/samples.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>

namespace normprod::codecs {
namespace {

constexpr auto order = std::endian::little;
constexpr std::size_t file_header_bytes = 14;
/// The versions of the second header, by their lengths.
enum Version : std::size_t { core = 12, info = 40, with_alpha = 56, v5 = 124 };
enum Compression { none = 0, rle8 = 1, rle4 = 2, bit_fields = 3, alpha_bit_fields = 6 };
constexpr std::string_view embedded_profile = "DEBM";

std::size_t row_bytes(std::size_t width, int bits) { return (width * bits + 31) / 32 * 4; }

class Bitmap {
 public:
  explicit Bitmap(std::string_view bytes) : bytes_(bytes), version_(field(0, 4)) {
    require<FormatError>(version_ == core || version_ >= info, "this kind of BMP is not supported");
    const bool is_old = version_ == core;
    const std::int64_t width = is_old ? field(4, 2) : signed_field(4);
    const std::int64_t height = is_old ? field(6, 2) : signed_field(8);
    bits_ = static_cast<int>(field(is_old ? 10 : 14, 2));
    compression_ = is_old ? 0 : field(16, 4);
    const bool has_masks = compression_ == bit_fields || compression_ == alpha_bit_fields;
    const bool is_known = compression_ == none
                              ? std::ranges::count(std::array{1, 2, 4, 8, 16, 24, 32}, bits_) > 0
                          : has_masks ? bits_ == 16 || bits_ == 32
                                      : is_run_length() && bits_ == (compression_ == rle8 ? 8 : 4);
    require<FormatError>(is_known, "a BMP of {} bits with compression {} is not supported", bits_,
                         compression_);
    const std::size_t start = integer_at(bytes, 10, 4, order);
    pixels_ = bytes.substr(std::min(start, bytes.size()));
    constexpr double longest_run = 255;
    check_claimed_size(width, std::abs(height), is_run_length() ? 1 / longest_run : bits_ / 8.0,
                       pixels_.size());
    size_ = {static_cast<int>(width), static_cast<int>(std::abs(height))};
    bottom_first_ = height > 0;
  }

  ImageFile read() const {
    ImageFile file = file_of({{bits_ <= 8 ? apply_palette(indices(), palette()) : colours()}});
    Page& page = file.pages[0];
    if (bottom_first_) cv::flip(page.planes[0], page.planes[0], 0);
    if (bits_ < 8 && has_even_greys()) page.storage.type = {'u', bits_};
    if (version_ >= info && signed_field(24) > 0 && signed_field(28) > 0) {
      page.metadata.resolution = {field(24, 4) / 100.0, field(28, 4) / 100.0, Unit::centimetre};
    }
    if (version_ >= v5 && bytes_at(bytes_, file_header_bytes + 56, 4) == embedded_profile) {
      page.metadata.blocks[Kind::profile] =
          bytes_at(bytes_, file_header_bytes + field(112, 4), field(116, 4));
    }
    // The standard leaves this byte unused, but some writers put alpha there.
    if (bits_ == 32 && compression_ == none) {
      double least = 0;
      double most = 0;
      cv::minMaxLoc(channel(0xFF000000), &least, &most);
      if (least < most) file.unread = {"undeclared fourth channel"};
    }
    return file;
  }

 private:
  /// `offset` counts from the second header.
  std::int64_t field(std::size_t offset, int size) const {
    return static_cast<std::int64_t>(integer_at(bytes_, file_header_bytes + offset, size, order));
  }
  std::int64_t signed_field(std::size_t offset) const {
    return static_cast<std::int32_t>(field(offset, 4));
  }
  bool is_run_length() const { return compression_ == rle8 || compression_ == rle4; }

  /// Only to be read.
  cv::Mat1b rows() const {
    const std::size_t stride = row_bytes(size_.width, bits_);
    const int used = static_cast<int>((std::int64_t{size_.width} * bits_ + 7) / 8);
    const char* const data = bytes_at(pixels_, 0, stride * (size_.height - 1) + used).data();
    return {size_.height, used, reinterpret_cast<uchar*>(const_cast<char*>(data)), stride};
  }

  std::vector<cv::Vec3b> palette() const {
    const std::int64_t used = version_ == core ? 0 : field(32, 4);
    std::vector<cv::Vec3b> colours(used > 0 && used < 1 << bits_ ? used : 1 << bits_);
    const std::size_t entry_bytes = version_ == core ? 3 : 4;
    for (std::size_t k = 0; k < colours.size(); ++k) {
      for (int c = 0; c < 3; ++c) colours[k][c] = field(version_ + k * entry_bytes + c, 1);
    }
    return colours;
  }

  bool has_even_greys() const {
    const int step = 255 / ((1 << bits_) - 1);
    return std::ranges::all_of(palette(), [&](cv::Vec3b colour) {
      return colour == cv::Vec3b::all(colour[0] / step * step);
    });
  }

  cv::Mat indices() const {
    return is_run_length() ? expanded_runs() : unpack(rows(), {'u', bits_}, size_.width, 1);
  }

  cv::Mat expanded_runs() const {
    enum Escape { end_of_row, end_of_image, jump };
    cv::Mat1b image(size_, 0);
    std::size_t at = 0;
    const auto next = [&] { return static_cast<int>(integer_at(pixels_, at++, 1, order)); };
    std::int64_t x = 0;
    int y = 0;
    const auto put = [&](int byte, int k) {
      if (x < size_.width) image[y][x] = bits_ == 8 ? byte : k % 2 == 0 ? byte >> 4 : byte & 15;
      ++x;
    };
    while (y < size_.height) {
      const int count = next();
      int value = next();
      if (count > 0) {
        for (int k = 0; k < count; ++k) put(value, k);
      } else if (value == end_of_row) {
        x = 0;
        ++y;
      } else if (value == end_of_image) {
        break;
      } else if (value == jump) {
        x += next();
        y += next();
      } else {
        for (int k = 0, literals = value; k < literals; ++k) {
          if (bits_ == 8 || k % 2 == 0) value = next();
          put(value, k);
        }
        at += at % 2;
      }
    }
    return image;
  }

  cv::Mat channel(std::uint32_t mask) const {
    const cv::Mat1b stored = rows();
    const int size = bits_ / 8;
    const double scale = mask == 0 ? 0 : 255.0 / mask;
    cv::Mat1b levels(size_);
    for (int y = 0; y < levels.rows; ++y) {
      const std::string_view row(stored.ptr<char>(y), stored.cols);
      for (int x = 0; x < levels.cols; ++x) {
        levels(y, x) = cvRound((integer_at(row, x * size, size, order) & mask) * scale);
      }
    }
    return levels;
  }

  cv::Mat colours() const {
    if (bits_ == 24) return rows().clone().reshape(3);
    std::array<std::int64_t, 4> masks{0xFF, 0xFF00, 0xFF0000};
    if (bits_ == 16) masks = {0x1F, 0x3E0, 0x7C00};
    if (compression_ != none) {
      const bool has_alpha = version_ >= with_alpha || compression_ == alpha_bit_fields;
      masks = {field(48, 4), field(44, 4), field(40, 4), has_alpha ? field(52, 4) : 0};
    }
    std::vector<cv::Mat> channels{channel(masks[0]), channel(masks[1]), channel(masks[2])};
    if (masks[3] != 0) channels.push_back(channel(masks[3]));
    cv::Mat image;
    cv::merge(channels, image);
    return image;
  }

  std::string_view bytes_;
  std::size_t version_;
  int bits_ = 0;
  std::int64_t compression_ = none;
  std::string_view pixels_;
  cv::Size size_;
  bool bottom_first_ = true;
};

std::string words(std::initializer_list<std::uint64_t> values) {
  std::string bytes;
  for (const std::uint64_t value : values) bytes += integer_bytes(value, 4, order);
  return bytes;
}

std::string grey_palette(int bits) {
  std::string bytes;
  for (unsigned level = 0; level <= 255; level += 255 / ((1 << bits) - 1)) {
    bytes += words({level * 0x010101});
  }
  return bytes;
}

}  // namespace

ImageFile decode_bmp(std::string_view bytes) { return Bitmap(bytes).read(); }

std::string encode_bmp(const ImageFile& file) {
  const Page& page = file.pages[0];
  const cv::Mat& image = page.planes[0];
  const SampleType type = stored_type(page);
  const std::uint64_t bits = type.bits * image.channels();
  const bool has_alpha = image.channels() == 4;
  const std::string_view profile = page.metadata[Kind::profile];
  const Version version = has_alpha || !profile.empty() ? v5 : info;
  const std::string palette = image.channels() == 1 ? grey_palette(type.bits) : "";
  const std::size_t stride = row_bytes(image.cols, static_cast<int>(bits));
  const std::size_t start = file_header_bytes + version + palette.size();
  const std::size_t end = start + stride * image.rows;
  const Metadata::Resolution resolution = page.metadata.resolution.value_or(Metadata::Resolution{});
  const auto per_metre = [metres = metres_in(resolution.unit)](double pixels) -> std::uint64_t {
    return metres > 0 ? std::llround(std::fmin(pixels / metres, INT32_MAX)) : 0;
  };

  std::string bytes = "BM" + words({end + profile.size(), 0, start});
  bytes += words({version, 0U + image.cols, 0U + image.rows, 1 | bits << 16,
                  has_alpha ? bit_fields : none, end - start, per_metre(resolution.x),
                  per_metre(resolution.y), palette.size() / 4, 0});
  if (version == v5) {
    constexpr std::uint64_t for_photographs = 4;
    bytes += words({0xFF0000, 0xFF00, 0xFF, has_alpha ? 0xFF000000 : 0});
    bytes += profile.empty() ? "BGRs" : embedded_profile;
    bytes.append(48, '\0');  // Primaries and gammas.
    bytes +=
        words({for_photographs, profile.empty() ? 0 : end - file_header_bytes, profile.size(), 0});
  }
  bytes.reserve(end + profile.size());
  bytes += palette;
  for (int y = image.rows - 1; y >= 0; --y) {
    const cv::Mat row = pack(unspread(image.row(y), type.bits), type);
    bytes.append(row.ptr<char>(), row.cols).append(stride - row.cols, '\0');
  }
  return bytes.append(profile);
}

}  // namespace normprod::codecs
