#include "image/tiff/metadata.h"

#include <tiff.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace normprod::codecs::tiff {
namespace {

using namespace std::string_view_literals;

/// These are written anew, or are not true of other pixels.
constexpr std::array structure{
    TIFFTAG_IMAGEWIDTH,      TIFFTAG_IMAGELENGTH,     TIFFTAG_BITSPERSAMPLE,
    TIFFTAG_FILLORDER,       TIFFTAG_STRIPOFFSETS,    TIFFTAG_ORIENTATION,
    TIFFTAG_SAMPLESPERPIXEL, TIFFTAG_ROWSPERSTRIP,    TIFFTAG_STRIPBYTECOUNTS,
    TIFFTAG_MINSAMPLEVALUE,  TIFFTAG_MAXSAMPLEVALUE,  TIFFTAG_XRESOLUTION,
    TIFFTAG_YRESOLUTION,     TIFFTAG_FREEOFFSETS,     TIFFTAG_FREEBYTECOUNTS,
    TIFFTAG_GROUP3OPTIONS,   TIFFTAG_GROUP4OPTIONS,   TIFFTAG_RESOLUTIONUNIT,
    TIFFTAG_TILEWIDTH,       TIFFTAG_TILELENGTH,      TIFFTAG_TILEOFFSETS,
    TIFFTAG_TILEBYTECOUNTS,  TIFFTAG_SUBIFD,          TIFFTAG_INKSET,
    TIFFTAG_SMINSAMPLEVALUE, TIFFTAG_SMAXSAMPLEVALUE, TIFFTAG_JPEGTABLES};

bool is_structure(int code) {
  const bool of_jpeg = code >= TIFFTAG_JPEGPROC && code <= TIFFTAG_REFERENCEBLACKWHITE;
  return of_jpeg || std::ranges::count(structure, code) > 0;
}

/// No other format misses these.
constexpr std::array layout{TIFFTAG_SUBFILETYPE,  TIFFTAG_COMPRESSION,  TIFFTAG_PHOTOMETRIC,
                            TIFFTAG_PLANARCONFIG, TIFFTAG_PAGENUMBER,   TIFFTAG_SOFTWARE,
                            TIFFTAG_PREDICTOR,    TIFFTAG_EXTRASAMPLES, TIFFTAG_SAMPLEFORMAT};

constexpr std::array exif{TIFFTAG_MAKE,      TIFFTAG_MODEL,   TIFFTAG_DATETIME, TIFFTAG_ARTIST,
                          TIFFTAG_COPYRIGHT, TIFFTAG_EXIFIFD, TIFFTAG_GPSIFD};

/// Private tags of numbers that are known to hold no offsets: GeoTIFF's, IPTC, Photoshop's and
/// ImageJ's.
constexpr std::array portable{33550, 33922, 34264, 34735, 34736, 50844, 33723, 34377, 50838, 50839};

bool is_portable(int code, const Tag& tag) {
  constexpr int first_private = 32768;
  const bool is_pointer = tag.type == TIFF_IFD || tag.type >= TIFF_LONG8;
  return tag.type == TIFF_ASCII || !tag.nested.empty() ||
         (!is_pointer && (code < first_private || std::ranges::count(portable, code) > 0));
}

struct Block {
  Kind kind;
  std::uint16_t code;
  TIFFDataType type;
};
constexpr Block blocks[] = {{Kind::profile, TIFFTAG_ICCPROFILE, TIFF_UNDEFINED},
                            {Kind::xmp, TIFFTAG_XMLPACKET, TIFF_BYTE},
                            {Kind::description, TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII}};

Directory take(Directory& tags, std::span<const int> codes) {
  Directory taken;
  for (const int code : codes) taken.insert(tags.extract(code));
  return taken;
}

std::optional<Metadata::Resolution> resolution_of(const Directory& tags, const Dialect& dialect) {
  const auto fraction = [&](std::uint16_t code) {
    const std::vector<std::uint64_t> terms = dialect.integers(tags, code);
    return terms.size() == 2 && terms[1] > 0 ? 1.0 * terms[0] / terms[1] : 0;
  };
  const std::uint64_t unit = dialect.integer(tags, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
  const Metadata::Resolution found{fraction(TIFFTAG_XRESOLUTION), fraction(TIFFTAG_YRESOLUTION),
                                   static_cast<Unit>(std::clamp<std::uint64_t>(unit, 1, 3))};
  const bool says_nothing = found.unit == Unit::none && found.x == 1 && found.y == 1;
  return found.x > 0 && found.y > 0 && !says_nothing ? std::optional(found) : std::nullopt;
}

Tag fraction_of(double value, const Dialect& dialect) {
  std::uint64_t denominator = 1'000'000'000;
  while (denominator > 1 && value * denominator > UINT32_MAX) denominator /= 10;
  const std::uint64_t numerator = std::llround(std::fmin(value * denominator, UINT32_MAX));
  const std::uint64_t common = std::gcd(numerator, denominator);
  return dialect.tag_of(TIFF_RATIONAL, std::array{numerator / common, denominator / common});
}

/// JPEG puts a name before it.
std::string_view exif_of(const Page& page) {
  constexpr std::string_view name = "Exif\0\0"sv;
  const std::string_view block = page.metadata[Kind::exif];
  return block.substr(block.starts_with(name) ? name.size() : 0);
}

/// A damaged block has no tags.
Directory tags_in(std::string_view block) {
  if (block.empty()) return {};
  try {
    return Reader(block).first_directory();
  } catch (const FormatError&) {
    return {};
  }
}

/// Readers believe a description: tifffile's says whether each page has a directory, and OME-XML
/// states the type of the samples.
std::string corrected_description(std::string text, SampleType type) {
  constexpr std::string_view truncated = R"("truncated": true)";
  if (const std::size_t at = text.find(truncated); at != std::string::npos) {
    text.replace(at, truncated.size(), R"("truncated": false)");
  }
  if (text.find("openmicroscopy.org") == std::string::npos) return text;
  const std::string name = type.kind == 'f'
                               ? type.bits == 64 ? "double" : "float"
                               : fmt::format("{}int{}", type.kind == 'u' ? "u" : "", type.bits);
  for (std::size_t at = text.find("Pixels "); at != std::string::npos;
       at = text.find("Pixels ", at + 1)) {
    constexpr std::string_view key = " Type=\"";
    const std::size_t found = text.find(key, at);
    if (found >= text.find('>', at)) continue;
    const std::size_t start = found + key.size();
    text.replace(start, text.find('"', start) - start, name);
  }
  return text;
}

}  // namespace

std::set<int> read_metadata(Directory tags, const Dialect& dialect, Page& page) {
  Metadata& metadata = page.metadata;
  metadata.resolution = resolution_of(tags, dialect);
  page.storage.tiff_layout = block_of(take(tags, layout), dialect.order);
  for (const Block& block : blocks) {
    const auto found = tags.extract(block.code);
    if (found && found.mapped().bytes.size() > 1)
      metadata.blocks[block.kind] = found.mapped().bytes;
  }
  std::erase_if(tags, [](const auto& entry) { return is_structure(entry.first); });
  std::set<int> left_out;
  for (const auto& [code, tag] : tags) {
    if (!is_portable(code, tag)) left_out.insert(code);
  }
  for (const int code : left_out) tags.erase(code);
  if (const Directory camera = take(tags, exif); !camera.empty()) {
    metadata.blocks[Kind::exif] = block_of(camera, dialect.order);
  }
  if (!tags.empty()) metadata.blocks[Kind::tiff_tags] = block_of(tags, dialect.order);
  return left_out;
}

std::endian byte_order(const Page& page) {
  const std::string_view block =
      page.storage.tiff_layout.empty() ? exif_of(page) : page.storage.tiff_layout;
  return block.starts_with('M') ? std::endian::big : std::endian::little;
}

Directory tags_of(const Page& page, const Dialect& dialect, SampleType type) {
  Directory camera = tags_in(exif_of(page));
  std::erase_if(camera, [](const auto& entry) {
    const auto& [code, tag] = entry;
    return is_structure(code) || !is_portable(code, tag) ||
           (tag.type != TIFF_ASCII && std::ranges::count(layout, code) > 0);
  });
  Directory tags = tags_in(page.storage.tiff_layout);
  tags.merge(tags_in(page.metadata[Kind::tiff_tags]));
  tags.merge(camera);
  for (const Block& block : blocks) {
    std::string bytes(page.metadata[block.kind]);
    if (block.kind == Kind::description) bytes = corrected_description(std::move(bytes), type);
    if (!bytes.empty()) tags[block.code] = {static_cast<std::uint16_t>(block.type), bytes};
  }
  if (const auto& resolution = page.metadata.resolution) {
    tags[TIFFTAG_XRESOLUTION] = fraction_of(resolution->x, dialect);
    tags[TIFFTAG_YRESOLUTION] = fraction_of(resolution->y, dialect);
    tags[TIFFTAG_RESOLUTIONUNIT] =
        dialect.tag_of(TIFF_SHORT, std::array{static_cast<std::uint64_t>(resolution->unit)});
  }
  return tags;
}

}  // namespace normprod::codecs::tiff
