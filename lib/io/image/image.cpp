#include <normprod/io/image.h>

#include "file/input_file.h"
#include "image/formats.h"
#include "image/samples.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace normprod {

using namespace codecs;

void codecs::check_claimed_size(std::int64_t width, std::int64_t height,
                                double least_bytes_per_pixel, std::size_t file_bytes) {
  require<FormatError>(width >= 1 && height >= 1, "the image has no pixels");
  require<FormatError>(
      std::max(width, height) <= limits::image_side && width * height <= limits::pixels,
      "the image is {} × {}, which is past the limits of {} megapixels and {} pixels a side", width,
      height, limits::pixels / 1'000'000, limits::image_side);
  require<FormatError>(static_cast<double>(width * height) * least_bytes_per_pixel <= file_bytes,
                       "the file is truncated: it is too short for {} × {} pixels", width, height);
}

void codecs::check_claimed_stack(double planes, double pixels) {
  require<FormatError>(planes <= limits::image_planes && pixels <= limits::pixels,
                       "the stack is past the limits of {} planes and {} megapixels in all",
                       limits::image_planes, limits::pixels / 1'000'000);
}

namespace {

const Page& only_page(const Path& path, const ImageFile& file) {
  if (file.pages.size() == 1) return file.pages[0];
  throw FileError(path, "the file holds several pages, but one image is needed here; split it");
}

std::string bytes_of(const Path& path) {
  return InputFile(path).read_all(limits::image_file_bytes);
}

/// Planes are floats of 24 significant bits, which is less than wide types have.
bool lost_units(const Page& page) {
  const SampleType type = stored_type(page);
  return type.bits > 24 && type != type_of_depth(CV_32F) &&
         std::ranges::any_of(page.planes, [](const cv::Mat& plane) {
           const cv::Mat sizes = cv::abs(plane.reshape(1));
           return cv::countNonZero((sizes > 0x1p24) & (sizes < 1e30)) > 0;
         });
}

/// With only such storage as the format has.
Page adapted(Page page, const Format& format) {
  auto& [type, white, tiff_layout] = page.storage;
  if (type && !format.stores(*type, page.planes[0].channels())) type.reset();
  if (white && needs_stretching(page, format)) {
    for (cv::Mat& plane : page.planes) {
      plane = converted(plane, plane.depth(), 1.0 * full_scale(plane.depth()) / *white);
    }
    white.reset();
  }
  return page;
}

}  // namespace

std::vector<cv::Mat> ImageFile::planes() const {
  std::vector<cv::Mat> all;
  for (const Page& page : pages) all.insert(all.end(), page.planes.begin(), page.planes.end());
  return all;
}

void ImageFile::forget_sample_type() {
  for (Page& page : pages) page.storage = {.tiff_layout = page.storage.tiff_layout};
}

ImageFile ImageFile::with_planes(const std::vector<cv::Mat>& others) const {
  require(others.size() == planes().size(), "the number of planes must stay the same");
  ImageFile file = *this;
  auto next = others.begin();
  for (Page& page : file.pages) {
    require(!(page.storage.type || page.storage.white) || next->depth() == page.planes[0].depth(),
            "the planes do not suit the file's type of samples");
    for (cv::Mat& plane : page.planes) plane = *next++;
  }
  return file;
}

ImageFile read_image_file(const Path& path) { return decode_image_file(path, bytes_of(path)); }

ImageFile decode_image_file(const Path& path, std::string_view bytes) {
  if (bytes.empty()) throw FileError(path, "the file is empty");
  constexpr auto too_large = "the pixels that it claims do not fit this process's memory";
  const auto opens_file = [&](std::string_view signature) { return bytes.starts_with(signature); };
  for (const Format& format : formats()) {
    if (std::ranges::none_of(format.signatures, opens_file)) continue;
    try {
      ImageFile file = format.decode(bytes);
      if (std::ranges::any_of(file.pages, lost_units)) {
        file.unread.emplace_back(
            "full precision: its values exceed 2²⁴, and are worked on as float32");
      }
      return file;
    } catch (const FormatError& error) {
      throw FileError(path, error.what());
    } catch (const cv::Exception& error) {
      if (error.code != cv::Error::StsNoMem) throw;
      throw FileError(path, too_large);
    } catch (const std::bad_alloc&) {
      throw FileError(path, too_large);
    }
  }
  throw FileError(path,
                  "this is not a PNG, JPEG, TIFF, WebP, BMP, FITS, PGM, PPM, PFM or NPY image; "
                  "convert it");
}

std::vector<std::string> check_image_file(const Path& path, const ImageFile& file) {
  const Format& format = format_for(path, file.planes());
  std::vector<std::string> warnings;
  if (const auto dropped = dropped_metadata(file, format); !dropped.empty()) {
    warnings.push_back(
        fmt::format("A {} file has no place for this metadata, which is dropped: {}.",
                    extension_of(path), fmt::join(dropped, "; ")));
  }
  if (!file.unread.empty()) {
    warnings.push_back(
        fmt::format("The output lacks the input's {}.", fmt::join(file.unread, ", and its ")));
  }
  if (const Page& page = file.pages[0]; needs_stretching(page, format)) {
    warnings.push_back(fmt::format(
        "A {} file cannot say that {} is white, so the levels are stretched to {}.",
        extension_of(path), page.storage.white.value_or(0), full_scale(page.planes[0].depth())));
  }
  return warnings;
}

std::string encode_image_file(const Path& path, const ImageFile& file) {
  const Format& format = format_for(path, file.planes());
  ImageFile fitting;
  for (const Page& page : file.pages) fitting.pages.push_back(adapted(page, format));
  try {
    return format.encode(fitting);
  } catch (const FormatError& error) {
    throw FileError(path, error.what());
  }
}

cv::Mat read_image(const Path& path) { return decode_image(path, bytes_of(path)); }

cv::Mat read_map(const Path& path) {
  const Page page = only_page(path, read_image_file(path));
  const cv::Mat& map = page.planes[0];
  const bool was_widened = map.depth() == CV_32F && stored_type(page).kind != 'f';
  return was_widened && cv::checkRange(map) ? converted(map, CV_32S) : map;
}

cv::Mat decode_image(const Path& path, std::string_view bytes) {
  return only_page(path, decode_image_file(path, bytes)).planes[0];
}

cv::Mat swap_red_and_blue(const cv::Mat& image) {
  if (image.channels() < 3) return image;
  cv::Mat swapped;
  cv::cvtColor(image, swapped, image.channels() == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA);
  return swapped;
}

bool is_image_name(const Path& path) { return format_named(path) != nullptr; }

void check_image_format(const Path& path, int type) { format_for(path, {cv::Mat(1, 1, type)}); }

std::string encode_image(const Path& path, const cv::Mat& image) {
  return encode_image_file(path, file_of({{image}}));
}

}  // namespace normprod
