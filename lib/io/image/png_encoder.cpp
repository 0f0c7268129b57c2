// libpng compresses on one thread, which on many cores takes longer than the solver. Here bands of
// rows are deflated side by side, and joined into one stream (RFC 1950 and 1951).

#include "file/byte_order.h"
#include "image/codecs.h"

#include <tbb/parallel_for.h>
#include <zlib.h>

#include <cstdlib>
#include <vector>

namespace normprod::codecs {
namespace {

using Bytes = std::vector<Bytef>;

/// Fixed, so that the file does not depend on the thread count.
constexpr std::size_t band_bytes = 1 << 17;

std::string big_endian(std::uint32_t number) {
  convert_byte_order(&number, 1, sizeof number, std::endian::big);
  return {reinterpret_cast<char*>(&number), sizeof number};
}

std::string chunk(std::string_view type, std::string_view data) {
  const std::string body = std::string(type).append(data);
  const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return big_endian(data.size()) + body + big_endian(checksum);
}

/// Row `y` as PNG orders it, after one pixel of zeros. Row −1 is all zeros.
Bytes padded_row(const cv::Mat& image, int y) {
  Bytes row((image.cols + 1) * image.elemSize());
  if (y < 0) return row;
  cv::Mat pixels(1, image.cols, image.type(), &row[image.elemSize()]);
  swap_red_and_blue(image.row(y)).copyTo(pixels);
  convert_byte_order(pixels.data, image.cols * image.channels(), image.elemSize1(),
                     std::endian::big);
  return row;
}

/// What each byte differs by from the nearest guess among its left, upper and upper left
/// neighbours. `row` and `above` start one pixel early.
void paeth_filter(const Bytef* row, const Bytef* above, std::size_t pixel, std::size_t count,
                  Bytef* __restrict filtered) {
  for (std::size_t k = 0; k < count; ++k) {
    const int left = row[k];
    const int up = above[k + pixel];
    const int corner = above[k];
    const int to_left = std::abs(up - corner);
    const int to_up = std::abs(left - corner);
    const int to_corner = std::abs(left + up - 2 * corner);
    const int other = to_up <= to_corner ? up : corner;
    filtered[k] = row[k + pixel] - (to_left <= std::min(to_up, to_corner) ? left : other);
  }
}

Bytes filtered_rows(const cv::Mat& image, cv::Range rows) {
  constexpr Bytef paeth = 4;
  const std::size_t count = image.cols * image.elemSize();
  Bytes filtered(rows.size() * (1 + count), paeth);
  Bytes above = padded_row(image, rows.start - 1);
  for (int k = 0; k < rows.size(); ++k) {
    Bytes row = padded_row(image, rows.start + k);
    paeth_filter(row.data(), above.data(), image.elemSize(), count, &filtered[k * (1 + count) + 1]);
    above = std::move(row);
  }
  return filtered;
}

/// Ends on a byte's edge, so that the next band can follow. Matching only runs is several times
/// faster than zlib's default, and on filtered pixels nearly as small.
std::string deflated(Bytes& bytes, bool is_last) {
  constexpr int flush_marker_bytes = 16;
  z_stream stream{.next_in = bytes.data(), .avail_in = static_cast<uInt>(bytes.size())};
  std::string result(deflateBound(nullptr, bytes.size()) + flush_marker_bytes, '\0');
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_RLE) != Z_OK)
    throw std::bad_alloc();
  stream.next_out = reinterpret_cast<Bytef*>(result.data());
  stream.avail_out = result.size();
  deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  result.resize(stream.total_out);
  deflateEnd(&stream);
  return result;
}

struct Band {
  std::string chunk;
  /// Of the bytes before they were deflated.
  uLong adler = 0;
  std::size_t bytes = 0;
};

std::string header_chunk(const cv::Mat& image) {
  constexpr char colour_types[] = {0, 4, 2, 6};
  const std::string format{static_cast<char>(8 * image.elemSize1()),
                           colour_types[image.channels() - 1], 0, 0, 0};
  return chunk("IHDR", big_endian(image.cols) + big_endian(image.rows) + format);
}

}  // namespace

std::string encode_png(const cv::Mat& image) {
  const int band_rows = static_cast<int>(band_bytes / (image.cols * image.elemSize()) + 1);
  std::vector<Band> bands((image.rows + band_rows - 1) / band_rows);
  tbb::parallel_for(0, static_cast<int>(bands.size()), [&](int k) {
    const cv::Range rows(k * band_rows, std::min((k + 1) * band_rows, image.rows));
    Bytes bytes = filtered_rows(image, rows);
    const std::string zlib_header = k == 0 ? "\x78\x01" : "";
    bands[k] = {chunk("IDAT", zlib_header + deflated(bytes, rows.end == image.rows)),
                adler32_z(1, bytes.data(), bytes.size()), bytes.size()};
  });

  std::string png = "\x89PNG\r\n\x1A\n" + header_chunk(image);
  std::size_t size = png.size() + 32;  // With the two closing chunks.
  for (const Band& band : bands) size += band.chunk.size();
  png.reserve(size);
  uLong adler = 1;
  for (const Band& band : bands) {
    png += band.chunk;
    adler = adler32_combine(adler, band.adler, static_cast<z_off_t>(band.bytes));
  }
  png += chunk("IDAT", big_endian(adler)) + chunk("IEND", "");
  return png;
}

}  // namespace normprod::codecs
