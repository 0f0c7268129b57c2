// libvips has the pixels. This file has the chunks that it skips, alters or makes up.

#include "image/integers.h"
#include "image/samples.h"
#include "image/vips.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>

namespace normprod::codecs {
namespace {

using namespace std::string_view_literals;

constexpr auto order = std::endian::big;
constexpr std::size_t signature_bytes = 8;
/// A length and a type before the data, and a checksum after them.
constexpr std::size_t frame_bytes = 12;

struct Chunk {
  std::string_view whole;

  std::string_view type() const { return whole.substr(4, 4); }
  std::string_view data() const { return whole.substr(8, whole.size() - frame_bytes); }
  bool is(std::initializer_list<std::string_view> types) const {
    return std::ranges::count(types, type()) > 0;
  }
};

/// Throws FormatError unless they reach the closing chunk.
std::vector<Chunk> chunks_of(std::string_view png) {
  std::vector<Chunk> chunks;
  for (std::size_t at = signature_bytes; chunks.empty() || chunks.back().type() != "IEND";
       at += chunks.back().whole.size()) {
    chunks.push_back({bytes_at(png, at, integer_at(png, at, 4, order) + frame_bytes)});
  }
  return chunks;
}

std::optional<Metadata::Resolution> read_resolution(std::string_view data) {
  if (data.size() != 9) return std::nullopt;
  const double x = integer_at(data, 0, 4, order);
  const double y = integer_at(data, 4, 4, order);
  if (data[8] == 1) return {{x / 100, y / 100, Unit::centimetre}};
  return x == y ? std::nullopt : std::optional<Metadata::Resolution>({x, y});
}

std::string resolution_chunk(const Metadata::Resolution& resolution) {
  const double metres = metres_in(resolution.unit);
  // With no unit only the ratio counts, and whole numbers must keep it.
  const double scale = metres > 0 ? 1 / metres : 1e6 / std::max(resolution.x, resolution.y);
  std::string body = "pHYs";
  for (const double pixels : {resolution.x, resolution.y}) {
    body += integer_bytes(std::llround(std::fmin(pixels * scale, INT32_MAX)), 4, order);
  }
  body += metres > 0 ? '\1' : '\0';
  const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return integer_bytes(body.size() - 4, 4, order) + body + integer_bytes(checksum, 4, order);
}

}  // namespace

ImageFile decode_png(std::string_view bytes) {
  const std::vector<Chunk> chunks = chunks_of(bytes);
  const std::string_view header = chunks[0].data();
  const int bits = static_cast<int>(integer_at(header, 8, 1, order));
  const bool is_grey = integer_at(header, 9, 1, order) == 0;
  const auto exif = std::ranges::find(chunks, "eXIf", &Chunk::type);

  Metadata found;
  ImageFile file;
  for (const Chunk& chunk : chunks) {
    if (chunk.is({"gAMA", "cHRM", "sRGB", "cICP"})) found.blocks[Kind::png_colours] += chunk.whole;
    if (chunk.is({"tEXt", "zTXt", "iTXt"}) && !chunk.data().starts_with("XML:com.adobe.xmp\0"sv)) {
      found.blocks[Kind::png_text] += chunk.whole;
    }
    if (chunk.type() == "pHYs") found.resolution = read_resolution(chunk.data());
    if (chunk.type() == "acTL") file.unread = {"animation"};
  }
  Page& page = file.pages.emplace_back(
      load_with_vips({"PNG", "pngload_buffer", bits / 8.0 / best_deflate_ratio,
                      exif == chunks.end() ? "" : exif->data()},
                     bytes));
  page.metadata.blocks.merge(found.blocks);
  if (found.resolution) {
    const bool was_turned = integer_at(header, 0, 4, order) != 0U + page.planes[0].cols;
    if (was_turned) std::swap(found.resolution->x, found.resolution->y);
    page.metadata.resolution = found.resolution;
  }
  if (is_grey && bits < 8 && page.planes[0].channels() == 1) page.storage.type = {'u', bits};
  return file;
}

std::string encode_png(const ImageFile& file) {
  const Page& page = file.pages[0];
  const int bits = stored_type(page).bits;
  // Of zlib's levels and PNG's filters these are the fastest, and on photographs nearly the best.
  const std::string plain =
      save_with_vips(fmt::format(".png[compression=1,filter=up,bitdepth={}]", bits),
                     spread(unspread(page.planes[0], bits), bits), page.metadata);
  std::string png = plain.substr(0, signature_bytes);
  png.reserve(plain.size());
  for (const Chunk& chunk : chunks_of(plain)) {
    if (chunk.type() != "pHYs") png += chunk.whole;
    if (chunk.type() != "IHDR") continue;
    png.append(page.metadata[Kind::png_colours]).append(page.metadata[Kind::png_text]);
    if (page.metadata.resolution) png += resolution_chunk(*page.metadata.resolution);
  }
  return png;
}

}  // namespace normprod::codecs
