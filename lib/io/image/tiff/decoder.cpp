// TIFF, through libtiff. libvips lacks packed samples, the tags of each page, and the meaning of
// extra samples.

#include "image/samples.h"
#include "image/tiff/memory_file.h"
#include "image/tiff/metadata.h"

#include <fmt/ranges.h>
#include <normprod/io/text_file.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace normprod::codecs {
namespace tiff {
namespace {

constexpr std::string_view raw_advice =
    "this is a camera's raw file, with a colour filter array or unprocessed colours; develop it "
    "into an ordinary TIFF first";

double best_ratio(int compression) {
  if (compression == COMPRESSION_NONE) return 1;
  if (compression == COMPRESSION_PACKBITS) return 64;
  if (compression == COMPRESSION_LZW) return 4096;
  const bool deflates =
      compression == COMPRESSION_DEFLATE || compression == COMPRESSION_ADOBE_DEFLATE;
  return deflates ? best_deflate_ratio : best_compression_ratio;
}

/// The directory that the stream is at.
class PageReader {
 public:
  PageReader(const MemoryFile& stream, Directory tags, const Dialect& dialect)
      : stream_(stream), tags_(std::move(tags)), dialect_(dialect) {
    require<FormatError>(colours_ != PHOTOMETRIC_CFA, "{}", raw_advice);
    const int compression = field(TIFFTAG_COMPRESSION);
    require<FormatError>(TIFFIsCODECConfigured(compression) != 0,
                         "the TIFF's compression, number {}, is not supported", compression);
    if (colours_ == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !separate_) {
      TIFFSetField(stream, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      colours_ = PHOTOMETRIC_RGB;
    }
    const int format = field(TIFFTAG_SAMPLEFORMAT);
    type_.kind = format == SAMPLEFORMAT_IEEEFP ? 'f' : format == SAMPLEFORMAT_INT ? 'i' : 'u';
    const int least_bits = type_.kind == 'f' ? 16 : 8;
    const bool is_whole = std::has_single_bit(0U + type_.bits) && type_.bits >= least_bits;
    const bool is_packed = type_.kind == 'u' && type_.bits >= 1 && type_.bits < 16;
    require<FormatError>(
        format <= SAMPLEFORMAT_VOID && type_.bits <= 64 && (is_whole || is_packed) &&
            samples_ <= CV_CN_MAX && stream.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) <= 1,
        "a TIFF with {} channels of these {}-bit samples is not supported", samples_, type_.bits);

    least_bytes_per_pixel_ =
        type_.bits / 8.0 * (is_direct() ? samples_ : 1) / best_ratio(compression);
    size_ = checked_size(TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH);
    const auto rows = stream.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP);
    block_ = TIFFIsTiled(stream) != 0
                 ? checked_size(TIFFTAG_TILEWIDTH, TIFFTAG_TILELENGTH)
                 : cv::Size(size_.width, std::clamp<std::int64_t>(rows, 1, size_.height));
    require<FormatError>(row_bytes(block_.width, samples_) <= INT_MAX / 8, "the rows are too long");
  }

  double planes() const { return std::max(1, samples_ - colour_samples() - has_alpha() + 1); }
  double pixels() const { return planes() * size_.area(); }
  double least_bytes() const { return least_bytes_per_pixel_ * size_.area(); }
  std::uint64_t raw_bytes() const { return row_bytes(size_.width, samples_) * size_.height; }

  /// The pages of a stack whose only directory this is, as ImageJ, MetaMorph and tifffile write
  /// them. Their pixels follow one another.
  double pages_claimed() const {
    constexpr std::uint16_t metamorph_planes = 33629;
    if (field(TIFFTAG_COMPRESSION) != COMPRESSION_NONE) return 1;
    double pages = dialect_.integers(tags_, metamorph_planes).size() / 2.0;
    if (is_imagej()) pages = parse_integer(described("\nimages=", '\n')).value_or(1);
    if (trimmed(described(R"("truncated":)", '}')).starts_with("true")) {
      double samples = 1;
      for (const std::string& length : comma_separated(described(R"("shape": [)", ']'))) {
        samples *= parse_integer(length).value_or(0);
      }
      pages = samples / samples_ / size_.area();
    }
    return std::fmax(pages, 1);
  }

  bool is_imagej() const { return description().starts_with("ImageJ="); }

  /// ImageJ's palettes only tint the view: their indices are the measurements.
  Page read(bool keeps_indices, bool with_metadata, std::set<int>& left_out) const {
    Directory tags = tags_;
    Page page;
    if (!is_direct()) {
      page.planes = {converted_by_libtiff()};
      if (colours_ != PHOTOMETRIC_YCBCR && tags.erase(TIFFTAG_ICCPROFILE) > 0) {
        left_out.insert(TIFFTAG_ICCPROFILE);
      }
    } else if (colours_ == PHOTOMETRIC_PALETTE && !keeps_indices) {
      page.planes = planes_of(channels(), true);
      tags.erase(TIFFTAG_COLORMAP);
    } else {
      page.planes = planes_of(channels(), false);
      page.storage.type = type_;
      if (type_.bits > 8 && type_.bits < 16) page.storage.white = (1 << type_.bits) - 1;
    }
    left_out.merge(read_metadata(std::move(tags), dialect_, page));
    if (!with_metadata) page.metadata.blocks.clear();
    turn_upright(page, field(TIFFTAG_ORIENTATION));
    return page;
  }

 private:
  int field(ttag_t tag, std::uint16_t missing = 0) const { return stream_.field(tag, missing); }

  std::string_view description() const {
    const auto found = tags_.find(TIFFTAG_IMAGEDESCRIPTION);
    return found == tags_.end() ? std::string_view() : found->second.bytes;
  }

  /// What stands between `key` and `end` in the description, if anything.
  std::string_view described(std::string_view key, char end) const {
    const std::size_t at = description().find(key);
    if (at == std::string_view::npos) return {};
    const std::string_view rest = description().substr(at + key.size());
    return rest.substr(0, rest.find(end));
  }

  cv::Size checked_size(ttag_t width_tag, ttag_t height_tag) const {
    const auto width = stream_.field<std::uint32_t>(width_tag);
    const auto height = stream_.field<std::uint32_t>(height_tag);
    check_claimed_size(width, height, least_bytes_per_pixel_, stream_.bytes().size());
    return {static_cast<int>(width), static_cast<int>(height)};
  }

  std::uint64_t row_bytes(std::uint64_t width, int samples) const {
    return (width * samples * type_.bits + 7) / 8;
  }

  /// Grey, RGB or a palette.
  bool is_direct() const { return colours_ <= PHOTOMETRIC_PALETTE; }
  int colour_samples() const { return colours_ == PHOTOMETRIC_RGB && samples_ >= 3 ? 3 : 1; }

  /// OpenCV writes alpha and does not say so.
  std::uint64_t first_extra() const {
    const bool has_one = samples_ == colour_samples() + 1;
    return dialect_.integer(tags_, TIFFTAG_EXTRASAMPLES,
                            has_one ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
  }
  bool has_alpha() const {
    return samples_ > colour_samples() && first_extra() != EXTRASAMPLE_UNSPECIFIED;
  }

  /// The samples that are stored together, from strips or tiles.
  cv::Mat read_interleaved(int first_sample, int samples) const {
    cv::Mat image(size_, CV_MAKETYPE(depth_of_type(type_), samples));
    cv::Mat1b block(block_.height, static_cast<int>(row_bytes(block_.width, samples)));
    for (int y = 0; y < size_.height; y += block_.height) {
      for (int x = 0; x < size_.width; x += block_.width) {
        const cv::Rect area = cv::Rect({x, y}, block_) & cv::Rect({}, size_);
        const tmsize_t bytes = tmsize_t{area.height} * block.cols;
        const std::uint32_t index = TIFFIsTiled(stream_) != 0
                                        ? TIFFComputeTile(stream_, x, y, 0, first_sample)
                                        : TIFFComputeStrip(stream_, y, first_sample);
        const auto decode = TIFFIsTiled(stream_) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        stream_.check(decode(stream_, index, block.data, bytes) == bytes);
        unpack(block.rowRange(0, area.height), type_, area.width, samples).copyTo(image(area));
      }
    }
    return image;
  }

  std::vector<cv::Mat> channels() const {
    std::vector<cv::Mat> all;
    if (separate_ || samples_ == 1) {
      for (int sample = 0; sample < samples_; ++sample) all.push_back(read_interleaved(sample, 1));
    } else {
      cv::split(read_interleaved(0, samples_), all);
    }
    return all;
  }

  /// In RGB order.
  std::vector<cv::Vec3b> palette() const {
    const std::vector<std::uint64_t> levels = dialect_.integers(tags_, TIFFTAG_COLORMAP);
    stream_.check(type_.kind == 'u' && type_.bits <= 16 && levels.size() == 3U << type_.bits);
    const int shift = std::ranges::max(levels) > 255 ? 8 : 0;  // Old writers use only 8 bits.
    std::vector<cv::Vec3b> colours(levels.size() / 3);
    for (std::size_t k = 0; k < levels.size(); ++k) {
      colours[k % colours.size()][static_cast<int>(k / colours.size())] = levels[k] >> shift;
    }
    return colours;
  }

  std::vector<cv::Mat> planes_of(std::vector<cv::Mat> channels, bool through_palette) const {
    const double white = white_of(type_);
    std::vector<cv::Mat> colours(channels.begin(), channels.begin() + colour_samples());
    std::vector<cv::Mat> planes(channels.begin() + colour_samples(), channels.end());
    for (cv::Mat& plane : planes) plane = spread(plane, type_.bits);
    if (through_palette) {
      cv::split(apply_palette(channels[0], palette()), colours);
      for (cv::Mat& plane : planes) plane = converted(plane, CV_8U, 255 / white);
    } else {
      for (cv::Mat& colour : colours) colour = spread(colour, type_.bits);
    }
    // Floats have no white to count down from. They stay as they are, and so does their tag.
    if (colours_ == PHOTOMETRIC_MINISWHITE && colours[0].depth() != CV_32F) {
      colours[0] = white - colours[0];
    }
    std::ranges::reverse(colours);
    if (has_alpha()) {
      const cv::Mat alpha = planes[0];
      planes.erase(planes.begin());
      if (first_extra() == EXTRASAMPLE_ASSOCALPHA) {
        for (cv::Mat& colour : colours) {
          cv::divide(colour, alpha, colour, through_palette ? 255 : white);
          colour.setTo(0, alpha == 0);
        }
      }
      colours.push_back(alpha);
    }
    cv::Mat first = colours[0];
    if (colours.size() > 1) cv::merge(colours, first);
    planes.insert(planes.begin(), first);
    return planes;
  }

  /// YCbCr, CMYK and Lab, as 8-bit colour.
  cv::Mat converted_by_libtiff() const {
    char objection[1024];
    require<FormatError>(
        type_.bits <= 8 && samples_ <= 4 && TIFFRGBAImageOK(stream_, objection) != 0,
        "a TIFF in this colour space is not supported; convert it to grey or RGB");
    cv::Mat image(size_, CV_8UC4);
    // Asked for the file's own orientation, libtiff leaves the rows as they are.
    stream_.check(TIFFReadRGBAImageOriented(stream_, size_.width, size_.height,
                                            image.ptr<std::uint32_t>(), field(TIFFTAG_ORIENTATION),
                                            /*stop on error*/ 1) != 0);
    cv::cvtColor(image, image, cv::COLOR_RGBA2BGR);
    return image;
  }

  const MemoryFile& stream_;
  Directory tags_;
  Dialect dialect_;
  int colours_ = field(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  int samples_ = field(TIFFTAG_SAMPLESPERPIXEL);
  bool separate_ = field(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  SampleType type_{.bits = field(TIFFTAG_BITSPERSAMPLE)};
  double least_bytes_per_pixel_ = 0;
  cv::Size size_;
  /// A tile, or a strip.
  cv::Size block_;
};

struct Contents {
  struct Entry {
    std::uint64_t offset;
    Directory tags;
  };
  std::vector<Entry> pages;
  bool has_previews = false;
};

/// Previews, masks and the lower levels of a pyramid are no pages. An image may hang under its
/// own preview.
Contents contents_of(Reader& reader) {
  const Dialect& dialect = reader.dialect();
  Contents contents;
  const auto add_if_page = [&](std::uint64_t offset, const Directory& tags) {
    const bool is_page =
        (dialect.integer(tags, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0;
    if (is_page) contents.pages.push_back({offset, tags});
    contents.has_previews |= !is_page || tags.contains(TIFFTAG_SUBIFD);
    return is_page;
  };
  const std::vector<std::uint64_t> chain = reader.chain();
  for (const std::uint64_t offset : chain) {
    const Directory tags = reader.directory_at(offset);
    require<FormatError>(!tags.contains(TIFFTAG_DNGVERSION), "{}", raw_advice);
    if (add_if_page(offset, tags)) continue;
    for (const std::uint64_t below : dialect.integers(tags, TIFFTAG_SUBIFD)) {
      add_if_page(below, reader.directory_at(below));
      check_claimed_stack(contents.pages.size(), 0);
    }
  }
  if (contents.pages.empty()) return {{{chain.at(0), reader.first_directory()}}, chain.size() > 1};
  return contents;
}

}  // namespace
}  // namespace tiff

ImageFile decode_tiff(std::string_view bytes) {
  using namespace tiff;
  MemoryFile stream(bytes);
  Reader reader(bytes);
  require<FormatError>(bytes.substr(8, 3) != "CR\2" || reader.chain().size() == 1, "{}",
                       raw_advice);
  const Contents contents = contents_of(reader);
  const auto open = [&](const Contents::Entry& entry) {
    stream.check(TIFFSetSubDirectory(stream, entry.offset) != 0);
    return PageReader(stream, entry.tags, reader.dialect());
  };

  const PageReader first = open(contents.pages[0]);
  const double repeats = contents.pages.size() == 1 ? first.pages_claimed() : 1;
  double planes = 0;
  double pixels = 0;
  double least_bytes = 0;
  for (const Contents::Entry& entry : contents.pages) {
    const PageReader page = open(entry);
    check_claimed_stack(planes += repeats * page.planes(), pixels += repeats * page.pixels());
    least_bytes += repeats * page.least_bytes();
  }
  require<FormatError>(least_bytes <= bytes.size(),
                       "the file is truncated: it is too short for its {} planes", planes);

  ImageFile file;
  std::set<int> left_out;
  for (const Contents::Entry& entry : contents.pages) {
    for (std::int64_t k = 0; k < repeats; ++k) {
      const PageReader page = open(entry);
      stream.shift_reading(k * page.raw_bytes());
      file.pages.push_back(page.read(first.is_imagej(), k == 0, left_out));
      stream.shift_reading(0);
    }
  }
  if (contents.has_previews) file.unread.emplace_back("previews and masks");
  if (!left_out.empty()) {
    file.unread.push_back(fmt::format("TIFF tags numbered {}", fmt::join(left_out, ", ")));
  }
  return file;
}

}  // namespace normprod::codecs
