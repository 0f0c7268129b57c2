#pragma once

#include <normprod/io/image.h>
#include <normprod/io/image_file.h>

#include <span>

// Between the samples of a file and the planes of a `Page`.

namespace normprod::codecs {

/// Of CV_8U or CV_16U.
inline int full_scale(int depth) { return depth == CV_8U ? 255 : 65535; }

/// Shares the image if there is nothing to do.
cv::Mat converted(const cv::Mat& image, int depth, double scale = 1);

/// The type that `depth` holds in full.
SampleType type_of_depth(int depth);
/// CV_8U, CV_16U or CV_32F.
int depth_of_type(SampleType type);
/// The value in a plane of a sample that is white, or opaque.
double white_of(SampleType type);
/// The type in which the page was stored, or else that of its planes.
SampleType stored_type(const Page& page);

/// Each row of `bytes` holds `width` pixels: in the machine's byte order, or where samples do not
/// fill whole bytes, packed from the highest bit on. Values stay as they are.
cv::Mat unpack(const cv::Mat1b& bytes, SampleType type, int width, int channels);
/// The inverse, with no padding but to whole bytes. Values are rounded.
cv::Mat1b pack(const cv::Mat& image, SampleType type);

/// Samples of fewer than 8 bits as levels from 0 to 255, and back. Others are shared.
cv::Mat spread(const cv::Mat& samples, int bits);
cv::Mat unspread(const cv::Mat& levels, int bits);

/// Grey if the palette is, and otherwise in its order of colours. An index past its end is black.
cv::Mat apply_palette(const cv::Mat& indices, std::span<const cv::Vec3b> palette);

/// Applies an EXIF or TIFF orientation, from 1 to 8, to the planes and the resolution.
void turn_upright(Page& page, int orientation);

}  // namespace normprod::codecs
