#include "image/codecs.h"

#include <png.h>

#include <bit>
#include <cstring>

namespace normprod::codecs {
namespace {

[[noreturn]] void throw_error(png_structp /*png*/, const char* message) {
  throw FormatError(std::string("the PNG is damaged: ") + message);
}

/// Warnings are about colour profiles and other chunks that leave the pixels alone.
void ignore_warning(png_structp /*png*/, const char* /*message*/) {}

struct Reader {
  png_structp png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning);
  png_infop info = png_create_info_struct(png);
  ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }
};

void take_bytes(png_structp png, png_bytep to, std::size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) throw FormatError("the PNG is truncated");
  std::memcpy(to, rest.data(), count);
  rest.remove_prefix(count);
}

int orientation_of(const Reader& reader) {
  png_uint_32 size = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(reader.png, reader.info, &size, &exif) == 0) return 1;
  return exif_orientation(std::string("Exif\0\0", 6).append(reinterpret_cast<char*>(exif), size));
}

}  // namespace

cv::Mat decode_png(std::string_view bytes) {
  constexpr double best_deflate_ratio = 1032;
  const Reader reader;
  png_structp png = reader.png;
  png_infop info = reader.info;
  std::string_view rest = bytes;
  png_set_read_fn(png, &rest, take_bytes);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Ours have a better message.
  // Skips the chunks that do not matter, some of which libpng would inflate.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT,
                              reinterpret_cast<png_const_bytep>("eXIf"), 1);
  png_read_info(png, info);
  const int width = static_cast<int>(png_get_image_width(png, info));
  const int height = static_cast<int>(png_get_image_height(png, info));
  const int stored_bits = png_get_bit_depth(png, info) * png_get_channels(png, info);
  check_claimed_size(width, height, stored_bits / 8.0 / best_deflate_ratio, bytes.size());

  png_set_expand(png);
  png_set_bgr(png);
  if (std::endian::native == std::endian::little) png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const int depth = png_get_bit_depth(png, info) == 16 ? CV_16U : CV_8U;
  cv::Mat image(height, width, CV_MAKETYPE(depth, png_get_channels(png, info)));
  for (int pass = 0; pass < passes; ++pass) {
    for (int y = 0; y < height; ++y) png_read_row(png, image.ptr(y), nullptr);
  }
  png_read_end(png, info);
  return upright(image, orientation_of(reader));
}

}  // namespace normprod::codecs
