#pragma once

#include <normprod/io/file_error.h>

#include <opencv2/core/mat.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// All that an image file holds, so that it can be written again with other pixels.

namespace normprod {

/// What a file says about its picture.
struct Metadata {
  enum class Kind {
    profile,
    exif,
    xmp,
    iptc,
    /// A TIFF's, which is where ImageJ and OME keep axes and pixel sizes.
    description,
    tiff_tags,
    png_colours,
    png_text,
    fits_header,
    /// The header and data units that stand before the image's, and those after it.
    fits_before,
    fits_after
  };

  /// In pixels per unit.
  struct Resolution {
    /// Numbered as in TIFF and EXIF.
    enum class Unit { none = 1, inch, centimetre };

    double x = 0;
    double y = 0;
    Unit unit = Unit::none;
  };

  /// Each is in the form that its own standard gives it.
  std::map<Kind, std::string> blocks;
  std::optional<Resolution> resolution;

  /// Empty if there is none.
  std::string_view operator[](Kind kind) const {
    const auto found = blocks.find(kind);
    return found == blocks.end() ? std::string_view() : found->second;
  }
};

struct SampleType {
  /// As in NumPy: 'u' for unsigned, 'i' for signed, 'f' for floating point.
  char kind = 'u';
  int bits = 8;

  bool operator==(const SampleType&) const = default;
};

/// How a file stored its samples. A format that can do so stores them in the same way again.
struct Storage {
  /// Unset where the planes' own depth says it all. Samples of fewer than 8 bits are spread over 0
  /// to 255 in the planes.
  std::optional<SampleType> type;
  /// Where it is less than the depth's largest value: a PGM's maxval, or 1023 for 10 bits.
  std::optional<int> white;
  /// The tags for compression, the order of samples and the like.
  std::string tiff_layout;
};

struct Page {
  /// Images of one size and depth, as `read_image` gives them. The first holds the grey or the
  /// colours, and any alpha. Each further channel is a grey image of its own.
  std::vector<cv::Mat> planes;
  Metadata metadata;
  Storage storage;
};

struct ImageFile {
  /// Several for a TIFF stack or a FITS cube.
  std::vector<Page> pages;
  /// What the file holds that was not read, as in "previews".
  std::vector<std::string> unread;

  /// Those of every page, in order.
  std::vector<cv::Mat> planes() const;

  /// From now on, samples are stored as the planes have them.
  void forget_sample_type();

  /// This file with other pixels. For another depth, call `forget_sample_type` first.
  ImageFile with_planes(const std::vector<cv::Mat>& others) const;
};

/// As `read_image`, but it takes stacks too.
ImageFile read_image_file(const Path& path);
ImageFile decode_image_file(const Path& path, std::string_view bytes);

/// Throws FileError unless the format that `path`'s extension picks holds every sample. Returns
/// warnings about all else that would be dropped or changed. It reads no pixels.
std::vector<std::string> check_image_file(const Path& path, const ImageFile& file);

std::string encode_image_file(const Path& path, const ImageFile& file);

}  // namespace normprod
