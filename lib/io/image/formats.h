#pragma once

#include "image/codecs.h"

#include <normprod/io/limits.h>

#include <span>

namespace normprod::codecs {

/// How a format is known, and what it holds.
struct Format {
  /// How it keeps a white below the depth's largest value.
  enum class White {
    stretched,   ///< It cannot, so the levels are stretched to the whole range.
    in_bits,     ///< Only as 9 to 15 bits.
    stated,      ///< As a number in the header.
    irrelevant,  ///< It holds numbers, not shades.
  };
  enum class Stacks { none, uniform, any };

  std::vector<std::string_view> extensions;
  std::vector<std::string_view> signatures;
  ImageFile (*decode)(std::string_view);
  std::string (*encode)(const ImageFile&);
  std::vector<int> depths;
  std::vector<int> channels;
  /// Whether it stores this type, beyond those of its depths, in an image of so many channels.
  bool (*stores)(SampleType, int channels) = [](SampleType, int) { return false; };
  White white = White::stretched;
  Stacks stacks = Stacks::none;
  std::int64_t longest_side = limits::image_side;
  std::vector<Kind> metadata;
  /// Of any block but the profile.
  std::size_t most_metadata_bytes = SIZE_MAX;
  bool has_resolution = false;
};

std::span<const Format> formats();

/// Null if the extension names none.
const Format* format_named(const Path& path);

/// The format that `path` names. Throws FileError, naming those that would do, unless it holds
/// every sample of the planes.
const Format& format_for(const Path& path, const std::vector<cv::Mat>& planes);

/// Whether the page's levels must be stretched for it to look the same in this format.
bool needs_stretching(const Page& page, const Format& format);

/// What the format has no place for, as in "colour profile". Each is named once.
std::vector<std::string> dropped_metadata(const ImageFile& file, const Format& format);

}  // namespace normprod::codecs
