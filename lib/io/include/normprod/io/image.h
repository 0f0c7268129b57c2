#pragma once

#include <normprod/io/output_files.h>

#include <opencv2/core/mat.hpp>

#include <string>
#include <string_view>

namespace normprod {

/// Reads PNG, JPEG, TIFF, WebP, BMP, FITS, PGM, PPM, PFM or NPY, told by content. The image is
/// upright, of depth CV_8U, CV_16U or CV_32F with its values as stored, and its 1 to 4 channels are
/// grey, grey and alpha, BGR or BGRA. Throws FileError, for a truncated file or a stack too.
/// image_file.h has stacks, further channels and metadata.
cv::Mat read_image(const Path& path);

/// As `read_image`, but signed and wide integers are CV_32S. For maps of disparities or labels,
/// where 0 means another thing among integers than among floats.
cv::Mat read_map(const Path& path);

/// As if `bytes` had been read from `path`.
cv::Mat decode_image(const Path& path, std::string_view bytes);

/// RGB to BGR, or back. Grey images are shared, not copied.
cv::Mat swap_red_and_blue(const cv::Mat& image);

/// True if `path` has the extension of an image format; for picking images out of a folder.
bool is_image_name(const Path& path);

/// Throws FileError, naming formats that would do, unless the one that `path`'s extension picks
/// holds an image of this OpenCV type (CV_16UC3, say) in full.
void check_image_format(const Path& path, int type);

/// The bytes of a file in the format that `path`'s extension picks. Never clamps.
std::string encode_image(const Path& path, const cv::Mat& image);

inline void write_image(OutputFiles& files, const Path& path, const cv::Mat& image) {
  files.add(path, encode_image(path, image));
}

}  // namespace normprod
