#pragma once

#include "file/format_error.h"

#include <normprod/core/require.h>
#include <normprod/io/image_file.h>

#include <cstdint>
#include <string>
#include <string_view>

/// The decoders give upright planes in OpenCV's channel order, and the encoders take only what
/// formats.cpp says that they hold. All throw FormatError.
namespace normprod::codecs {

using Kind = Metadata::Kind;
using Unit = Metadata::Resolution::Unit;

ImageFile decode_bmp(std::string_view bytes);
ImageFile decode_fits(std::string_view bytes);
ImageFile decode_jpeg(std::string_view bytes);
ImageFile decode_netpbm(std::string_view bytes);
ImageFile decode_npy(std::string_view bytes);
ImageFile decode_png(std::string_view bytes);
ImageFile decode_tiff(std::string_view bytes);
ImageFile decode_webp(std::string_view bytes);

std::string encode_bmp(const ImageFile& file);
std::string encode_fits(const ImageFile& file);
std::string encode_jpeg(const ImageFile& file);
std::string encode_netpbm(const ImageFile& file);
std::string encode_npy(const ImageFile& file);
std::string encode_png(const ImageFile& file);
std::string encode_tiff(const ImageFile& file);
std::string encode_webp(const ImageFile& file);

inline ImageFile file_of(Page page) { return {.pages = {std::move(page)}}; }

/// Refuses a size past the limits, and one that needs more bytes than the file has. The pixels
/// take at least `least_bytes_per_pixel` each, at the format's best compression.
void check_claimed_size(std::int64_t width, std::int64_t height, double least_bytes_per_pixel,
                        std::size_t file_bytes);

/// Refuses a stack past the limits. `pixels` are those of all its planes.
void check_claimed_stack(double planes, double pixels);

inline constexpr double best_deflate_ratio = 1032;
/// Of Zstandard, on a blank image.
inline constexpr double best_compression_ratio = 50'000;

/// 0 if the resolution has no unit.
inline double metres_in(Unit unit) {
  return unit == Unit::inch ? 0.0254 : unit == Unit::centimetre ? 0.01 : 0;
}

}  // namespace normprod::codecs
