#pragma once

#include "image/codecs.h"

// Pages to and from libvips, which starts with the first call.

namespace normprod::codecs {

struct VipsLoader {
  /// For messages: "PNG".
  const char* format;
  /// The operation, such as "pngload_buffer".
  const char* name;
  double least_bytes_per_pixel = 0;
  /// Where the file has EXIF data that the loader would not find.
  std::string_view exif;
};

/// The page is upright, and its EXIF data still have their old orientation.
Page load_with_vips(const VipsLoader& loader, std::string_view bytes);

/// `saver` is a suffix with options, such as ".webp[lossless]".
std::string save_with_vips(const std::string& saver, const cv::Mat& image,
                           const Metadata& metadata);

}  // namespace normprod::codecs
