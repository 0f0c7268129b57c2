#include "image/samples.h"
#include "image/tiff/memory_file.h"
#include "image/tiff/metadata.h"

#include <algorithm>
#include <array>
#include <opencv2/core.hpp>
#include <utility>

namespace normprod::codecs {
namespace tiff {
namespace {

SampleType type_to_write(const Page& page) {
  if (!page.storage.white) return stored_type(page);
  return {'u', static_cast<int>(std::bit_width(0U + *page.storage.white))};
}

/// Stores a page as its tags say that it was stored, where that still suits its planes.
class PageWriter {
 public:
  PageWriter(const Page& page, const Dialect& dialect)
      : page_(page),
        dialect_(dialect),
        type_(type_to_write(page)),
        tags_(tags_of(page, dialect, type_)) {}

  /// Adds the pixels to the file, and returns the directory that describes them.
  Directory write(Writer& file) && {
    MemoryFile scratch(dialect_.order, dialect_.is_big);
    compress(scratch);
    Directory written = Reader(scratch.bytes()).first_directory();
    std::vector<std::uint64_t> offsets = dialect_.integers(written, TIFFTAG_STRIPOFFSETS);
    const std::vector<std::uint64_t> sizes = dialect_.integers(written, TIFFTAG_STRIPBYTECOUNTS);
    for (std::size_t k = 0; k < offsets.size(); ++k) {
      offsets[k] = file.add_bytes(scratch.bytes().substr(offsets[k], sizes[k]));
    }
    written[TIFFTAG_STRIPOFFSETS] = dialect_.tag_of(dialect_.offset_type(), offsets);
    written[TIFFTAG_PHOTOMETRIC] = dialect_.tag_of(TIFF_SHORT, std::array{photometric()});
    if (!tints()) tags_.erase(TIFFTAG_COLORMAP);
    tags_.erase(TIFFTAG_PREDICTOR);
    tags_.erase(TIFFTAG_EXTRASAMPLES);
    written.merge(tags_);
    return written;
  }

 private:
  std::uint64_t former(std::uint16_t tag, std::uint64_t missing = 0) const {
    return dialect_.integer(tags_, tag, missing);
  }

  const cv::Mat& first() const { return page_.planes[0]; }
  bool is_grey() const { return first().channels() < 3; }
  bool has_alpha() const { return first().channels() % 2 == 0; }
  /// Tags that depend on the value of white hold only for samples of the same type.
  bool keeps_type() const { return page_.storage.type.has_value(); }
  bool is_premultiplied() const {
    return keeps_type() && former(TIFFTAG_EXTRASAMPLES) == EXTRASAMPLE_ASSOCALPHA;
  }

  /// An ImageJ palette on grey values.
  bool tints() const { return is_grey() && keeps_type() && tags_.contains(TIFFTAG_COLORMAP); }

  std::uint64_t photometric() const {
    if (!is_grey()) return PHOTOMETRIC_RGB;
    const std::uint64_t before = former(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    const bool stays =
        before == PHOTOMETRIC_MINISWHITE || (before == PHOTOMETRIC_PALETTE && tints());
    return stays && keeps_type() ? before : PHOTOMETRIC_MINISBLACK;
  }

  /// A lossy compression gives way to Deflate.
  int compression() const {
    const auto before = static_cast<int>(former(TIFFTAG_COMPRESSION, COMPRESSION_NONE));
    constexpr std::array lossless{COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_PACKBITS,
                                  COMPRESSION_LZMA, COMPRESSION_ZSTD};
    const bool is_fax = before >= COMPRESSION_CCITTRLE && before <= COMPRESSION_CCITTFAX4;
    const bool stays = is_fax ? type_.bits == 1 : std::ranges::count(lossless, before) > 0;
    return stays ? before : COMPRESSION_ADOBE_DEFLATE;
  }

  /// It gains none, as not every reader has both.
  int predictor() const {
    const int suitable = type_.kind == 'f' ? PREDICTOR_FLOATINGPOINT : PREDICTOR_HORIZONTAL;
    // libtiff swaps the bytes of predicted floats once too often.
    const bool is_safe = type_.kind != 'f' || dialect_.order == std::endian::native;
    const bool applies = compression() != COMPRESSION_NONE &&
                         compression() != COMPRESSION_PACKBITS && type_.bits % 8 == 0;
    const bool stays = std::cmp_equal(former(TIFFTAG_PREDICTOR), suitable) && is_safe && applies;
    return stays ? suitable : PREDICTOR_NONE;
  }

  /// Each sample of these rows, as the file has it.
  std::vector<cv::Mat> channels(cv::Range rows) const {
    const double white = white_of(type_);
    std::vector<cv::Mat> all;
    cv::split(swap_red_and_blue(first().rowRange(rows)), all);
    if (has_alpha() && is_premultiplied()) {
      for (cv::Mat& colour : std::span(all).first(all.size() - 1)) {
        colour = colour.mul(all.back(), 1 / white);
      }
    }
    if (photometric() == PHOTOMETRIC_MINISWHITE && first().depth() != CV_32F)
      all[0] = white - all[0];
    for (const cv::Mat& plane : std::span(page_.planes).subspan(1))
      all.push_back(plane.rowRange(rows));
    for (cv::Mat& channel : all) channel = unspread(channel, type_.bits);
    return all;
  }

  void compress(const MemoryFile& stream) const {
    constexpr tmsize_t strip_bytes = 1 << 18;
    std::vector<std::uint16_t> extras(page_.planes.size() - 1, EXTRASAMPLE_UNSPECIFIED);
    if (has_alpha()) {
      extras.insert(extras.begin(),
                    is_premultiplied() ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNASSALPHA);
    }
    const int samples = (is_grey() ? 1 : 3) + static_cast<int>(extras.size());
    const bool separate = former(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    TIFFSetField(stream, TIFFTAG_IMAGEWIDTH, first().cols);
    TIFFSetField(stream, TIFFTAG_IMAGELENGTH, first().rows);
    TIFFSetField(stream, TIFFTAG_SAMPLESPERPIXEL, samples);
    TIFFSetField(stream, TIFFTAG_BITSPERSAMPLE, type_.bits);
    TIFFSetField(stream, TIFFTAG_SAMPLEFORMAT,
                 type_.kind == 'f'   ? SAMPLEFORMAT_IEEEFP
                 : type_.kind == 'i' ? SAMPLEFORMAT_INT
                                     : SAMPLEFORMAT_UINT);
    TIFFSetField(stream, TIFFTAG_PLANARCONFIG,
                 separate ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(stream, TIFFTAG_COMPRESSION, compression());
    if (predictor() != PREDICTOR_NONE) TIFFSetField(stream, TIFFTAG_PREDICTOR, predictor());
    if (!extras.empty()) {
      TIFFSetField(stream, TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
    }
    const int strip_rows = static_cast<int>(
        std::clamp<tmsize_t>(strip_bytes / TIFFScanlineSize(stream), 1, first().rows));
    TIFFSetField(stream, TIFFTAG_ROWSPERSTRIP, strip_rows);

    for (int y = 0; y < first().rows; y += strip_rows) {
      std::vector<cv::Mat> parts = channels({y, std::min(y + strip_rows, first().rows)});
      if (!separate) {
        cv::Mat interleaved;
        cv::merge(parts, interleaved);
        parts = {interleaved};
      }
      for (std::size_t k = 0; k < parts.size(); ++k) {
        const cv::Mat1b strip = pack(parts[k], type_);
        stream.check(TIFFWriteEncodedStrip(stream, TIFFComputeStrip(stream, y, k), strip.data,
                                           static_cast<tmsize_t>(strip.total())) >= 0);
      }
    }
    stream.check(TIFFFlush(stream) == 1);
  }

  const Page& page_;
  Dialect dialect_;
  SampleType type_;
  Directory tags_;
};

}  // namespace
}  // namespace tiff

/// All the pixels come first, and then the directories.
std::string encode_tiff(const ImageFile& file) {
  using namespace tiff;
  constexpr std::size_t most_classic_bytes = 3'000'000'000;  // LZW can swell noise by a third.
  std::size_t bytes = 0;
  for (const Page& page : file.pages) {
    for (const cv::Mat& plane : page.planes) {
      bytes += plane.total() * plane.channels() * type_to_write(page).bits / 8;
    }
  }
  const Dialect dialect{byte_order(file.pages[0]), bytes > most_classic_bytes};
  Writer writer(dialect, bytes + bytes / 16);
  std::vector<Directory> directories;
  directories.reserve(file.pages.size());
  for (const Page& page : file.pages)
    directories.push_back(PageWriter(page, dialect).write(writer));
  for (const Directory& directory : directories) writer.add_directory(directory);
  return std::move(writer).finish();
}

}  // namespace normprod::codecs
