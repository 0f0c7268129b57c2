#include "image/formats.h"

#include "npy/npy_bytes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

namespace normprod::codecs {
namespace {

using namespace std::string_view_literals;

bool in_whole_bytes(SampleType type, int /*channels*/) {
  return type.bits >= 8 && std::has_single_bit(0U + type.bits);
}

std::string describe(int type) {
  constexpr std::array channels{"grey", "grey with alpha", "colour", "colour with alpha"};
  const int depth = CV_MAT_DEPTH(type);
  const auto samples = depth == CV_8U ? "8-bit" : depth == CV_16U ? "16-bit" : "float";
  return fmt::format("{} {} data", samples, channels.at(CV_MAT_CN(type) - 1));
}

const char* describe(Kind kind) {
  switch (kind) {
    case Kind::profile:
      return "colour profile";
    case Kind::exif:
      return "EXIF data";
    case Kind::xmp:
      return "XMP data";
    case Kind::iptc:
      return "IPTC data";
    case Kind::description:
      return "description, with any axes and pixel size";
    case Kind::tiff_tags:
      return "TIFF tags";
    case Kind::png_colours:
      return "gamma and primaries";
    case Kind::png_text:
      return "text";
    case Kind::fits_header:
      return "FITS header";
    case Kind::fits_before:
    case Kind::fits_after:
      break;
  }
  return "other FITS units";
}

/// What the format cannot hold of the planes; empty if it holds them all.
std::string obstacle(const Format& format, const std::vector<cv::Mat>& planes) {
  if (planes.size() > 1 && format.stacks == Format::Stacks::none) {
    return fmt::format("{} pages or channels", planes.size());
  }
  for (const cv::Mat& plane : planes) {
    if (std::ranges::count(format.depths, plane.depth()) == 0 ||
        std::ranges::count(format.channels, plane.channels()) == 0) {
      return describe(plane.type());
    }
    if (std::max(plane.cols, plane.rows) > format.longest_side) {
      return fmt::format("more than {} pixels a side", format.longest_side);
    }
    if (format.stacks == Format::Stacks::uniform &&
        (plane.size() != planes[0].size() || plane.depth() != planes[0].depth())) {
      return "pages of different sizes or depths";
    }
  }
  return {};
}

}  // namespace

std::span<const Format> formats() {
  using enum Metadata::Kind;
  using enum Format::White;
  // clang-format off
  static const std::vector<Format> all{
      {.extensions = {".png"}, .signatures = {"\x89PNG"},
       .decode = decode_png, .encode = encode_png,
       .depths = {CV_8U, CV_16U}, .channels = {1, 2, 3, 4},
       .stores = [](SampleType type, int channels) {
         return channels == 1 && (type.bits == 1 || type.bits == 2 || type.bits == 4);
       },
       .metadata = {profile, exif, xmp, png_colours, png_text}, .has_resolution = true},
      {.extensions = {".pfm"}, .signatures = {"Pf", "PF"},
       .decode = decode_netpbm, .encode = encode_netpbm,
       .depths = {CV_32F}, .channels = {1, 3}},
      {.extensions = {".tif", ".tiff"}, .signatures = {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
       .decode = decode_tiff, .encode = encode_tiff,
       .depths = {CV_8U, CV_16U, CV_32F}, .channels = {1, 2, 3, 4},
       .stores = [](SampleType, int) { return true; }, .white = in_bits,
       .stacks = Format::Stacks::any,
       .metadata = {profile, exif, xmp, description, tiff_tags}, .has_resolution = true},
      {.extensions = {".npy"}, .signatures = {npy_signature},
       .decode = decode_npy, .encode = encode_npy,
       .depths = {CV_8U, CV_16U, CV_32F}, .channels = {1, 2, 3, 4},
       .stores = in_whole_bytes, .white = irrelevant},
      {.extensions = {".fits", ".fit", ".fts"}, .signatures = {"SIMPLE  ="},
       .decode = decode_fits, .encode = encode_fits,
       .depths = {CV_8U, CV_16U, CV_32F}, .channels = {1, 3},
       .stores = in_whole_bytes, .white = irrelevant, .stacks = Format::Stacks::uniform,
       .metadata = {fits_header, fits_before, fits_after}},
      {.extensions = {".jpg", ".jpeg"}, .signatures = {"\xFF\xD8\xFF"},
       .decode = decode_jpeg, .encode = encode_jpeg,
       .depths = {CV_8U}, .channels = {1, 3}, .longest_side = 65'500,
       .metadata = {profile, exif, xmp, iptc}, .most_metadata_bytes = 60'000,
       .has_resolution = true},
      {.extensions = {".webp"}, .signatures = {"RIFF"},
       .decode = decode_webp, .encode = encode_webp,
       .depths = {CV_8U}, .channels = {1, 3, 4}, .longest_side = 16'383,
       .metadata = {profile, exif, xmp}, .has_resolution = true},
      {.extensions = {".bmp"}, .signatures = {"BM"},
       .decode = decode_bmp, .encode = encode_bmp,
       .depths = {CV_8U}, .channels = {1, 3, 4},
       .stores = [](SampleType type, int channels) {
         return channels == 1 && (type.bits == 1 || type.bits == 4);
       },
       .metadata = {profile}, .has_resolution = true},
      {.extensions = {".pgm"}, .signatures = {"P2", "P5"},
       .decode = decode_netpbm, .encode = encode_netpbm,
       .depths = {CV_8U, CV_16U}, .channels = {1}, .white = stated},
      {.extensions = {".ppm"}, .signatures = {"P3", "P6"},
       .decode = decode_netpbm, .encode = encode_netpbm,
       .depths = {CV_8U, CV_16U}, .channels = {3}, .white = stated},
      {.extensions = {".pnm"},
       .decode = decode_netpbm, .encode = encode_netpbm,
       .depths = {CV_8U, CV_16U}, .channels = {1, 3}, .white = stated},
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

const Format& format_for(const Path& path, const std::vector<cv::Mat>& planes) {
  const Format* const named = format_named(path);
  if (named != nullptr && obstacle(*named, planes).empty()) return *named;
  std::vector<std::string_view> suitable;
  for (const Format& format : formats()) {
    if (obstacle(format, planes).empty() && !format.signatures.empty()) {
      suitable.push_back(format.extensions[0]);
    }
  }
  const std::string cause = named != nullptr ? "this format cannot hold " + obstacle(*named, planes)
                                             : "the extension names no image format";
  throw FileError(path, fmt::format("{}; use one of {}", cause, fmt::join(suitable, ", ")));
}

bool needs_stretching(const Page& page, const Format& format) {
  if (!page.storage.white) return false;
  const unsigned white = *page.storage.white;
  if (format.white == Format::White::in_bits) return white < 256 || !std::has_single_bit(white + 1);
  return format.white == Format::White::stretched;
}

std::vector<std::string> dropped_metadata(const ImageFile& file, const Format& format) {
  std::set<std::string> names;
  for (const Page& page : file.pages) {
    for (const auto& [kind, block] : page.metadata.blocks) {
      // EXIF data shrink, as their thumbnail is left out.
      const bool fits =
          kind == Kind::profile || kind == Kind::exif || block.size() <= format.most_metadata_bytes;
      if (!fits || std::ranges::count(format.metadata, kind) == 0) names.emplace(describe(kind));
    }
    if (page.metadata.resolution && !format.has_resolution) names.emplace("resolution");
  }
  return {names.begin(), names.end()};
}

}  // namespace normprod::codecs
