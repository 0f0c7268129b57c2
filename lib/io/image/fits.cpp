// FITS, through CFITSIO. libvips's own loader needs a file on disk, and counts as unsafe.

#include "image/codecs.h"
#include "image/samples.h"

#include <fitsio.h>
#include <normprod/io/text_file.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <opencv2/core.hpp>

namespace normprod::codecs {
namespace {

constexpr std::size_t record_bytes = 2880;
constexpr std::size_t card_bytes = 80;

/// CFITSIO's codes for the types of pixels.
constexpr std::pair<int, SampleType> image_types[] = {
    {BYTE_IMG, {'u', 8}},       {SBYTE_IMG, {'i', 8}},     {USHORT_IMG, {'u', 16}},
    {SHORT_IMG, {'i', 16}},     {ULONG_IMG, {'u', 32}},    {LONG_IMG, {'i', 32}},
    {ULONGLONG_IMG, {'u', 64}}, {LONGLONG_IMG, {'i', 64}}, {FLOAT_IMG, {'f', 32}},
    {DOUBLE_IMG, {'f', 64}}};

int data_type(int depth) { return depth == CV_8U ? TBYTE : depth == CV_16U ? TUSHORT : TFLOAT; }

/// A FITS file in memory.
class Fits {
 public:
  Fits() = default;
  Fits(const Fits&) = delete;
  Fits& operator=(const Fits&) = delete;
  ~Fits() {
    int status = 0;
    if (handle_ != nullptr) fits_close_file(handle_, &status);
    std::free(memory_);
  }

  /// The last record is padded, as some writers leave it short.
  void open(std::string_view bytes) {
    size_ = (bytes.size() + record_bytes - 1) / record_bytes * record_bytes;
    memory_ = std::calloc(size_, 1);
    if (memory_ == nullptr) throw std::bad_alloc();
    bytes.copy(static_cast<char*>(memory_), bytes.size());
    int status = 0;
    check(fits_open_memfile(&handle_, "image", READONLY, &memory_, &size_, 0, nullptr, &status));
  }

  void create() {
    int status = 0;
    check(fits_create_memfile(&handle_, &memory_, &size_, record_bytes, std::realloc, &status));
  }

  /// Calls one of CFITSIO's functions on this file.
  template <class Function, class... Arguments>
  void operator()(Function function, Arguments... arguments) const {
    int status = 0;
    check(function(handle_, arguments..., &status));
  }

  bool is_compressed() const {
    int status = 0;
    return fits_is_compressed_image(handle_, &status) != 0;
  }

  struct Extent {
    LONGLONG start = 0;
    LONGLONG data = 0;
    LONGLONG end = 0;
  };

  /// Of the current header and data unit.
  Extent extent() const {
    Extent unit;
    (*this)(ffghadll, &unit.start, &unit.data, &unit.end);
    return unit;
  }

  std::string_view bytes() const { return {static_cast<char*>(memory_), size_}; }

 private:
  static void check(int status) {
    char cause[FLEN_STATUS];
    fits_get_errstatus(status, cause);
    require<FormatError>(status == 0, "the FITS file is truncated or damaged: {}", cause);
  }

  fitsfile* handle_ = nullptr;
  void* memory_ = nullptr;
  std::size_t size_ = 0;
};

/// Moves to the first unit that holds an image, and gives the lengths of its axes.
std::vector<LONGLONG> find_image(const Fits& fits) {
  for (int kind = IMAGE_HDU;; fits(fits_movrel_hdu, 1, &kind)) {
    int count = 0;
    if (kind == IMAGE_HDU) fits(fits_get_img_dim, &count);
    std::vector<LONGLONG> axes(count);
    if (count >= 2) fits(fits_get_img_sizell, count, axes.data());
    if (count >= 2 && std::ranges::min(axes) > 0) return axes;
    require<FormatError>(fits.extent().end < std::ssize(fits.bytes()),
                         "the FITS file holds no image, only tables or spectra");
  }
}

/// As an uncompressed image would have them.
std::string cards_of(const Fits& fits) {
  char* text = nullptr;
  int count = 0;
  fits(fits_convert_hdr2str, 0, nullptr, 0, &text, &count);
  std::string cards = text;
  std::free(text);
  return cards;
}

std::vector<std::string> split_cards(std::string_view header) {
  std::vector<std::string> cards;
  for (std::size_t at = 0; at < header.size(); at += card_bytes) {
    cards.emplace_back(header.substr(at, card_bytes));
  }
  return cards;
}

std::string_view keyword_of(std::string_view card) { return trimmed(card.substr(0, 8)); }

/// Such cards are written anew, or would no longer be true.
bool describes_storage(std::string_view card) {
  constexpr std::array keywords{"SIMPLE", "XTENSION", "BITPIX",   "EXTEND",  "PCOUNT", "GCOUNT",
                                "BSCALE", "BZERO",    "CHECKSUM", "DATASUM", "BLANK",  "END"};
  return card.starts_with("NAXIS") || std::ranges::count(keywords, keyword_of(card)) > 0;
}

/// Those past the second: as the header had them, or else one for all the planes.
std::vector<LONGLONG> further_axes(const std::vector<std::string>& cards, LONGLONG planes) {
  std::vector<LONGLONG> axes;
  double product = 1;
  for (const std::string_view card : cards) {
    if (keyword_of(card) != fmt::format("NAXIS{}", axes.size() + 3)) continue;
    const std::string_view value = card.substr(0, card.find('/')).substr(card.find('=') + 1);
    product *= axes.emplace_back(parse_integer(trimmed(value)).value_or(0));
  }
  return product == planes ? axes : std::vector{planes};
}

/// The first row of a FITS image is its lowest.
cv::Mat upside_down(const cv::Mat& plane) {
  cv::Mat flipped;
  cv::flip(plane, flipped, 0);
  return flipped;
}

}  // namespace

ImageFile decode_fits(std::string_view bytes) {
  Fits fits;
  fits.open(bytes);
  const std::vector<LONGLONG> axes = find_image(fits);
  const Fits::Extent unit = fits.extent();
  double planes = 1;
  for (const LONGLONG length : std::span(axes).subspan(2)) planes *= length;
  int stored_code = 0;
  int code = 0;
  fits(fits_get_img_type, &stored_code);
  fits(fits_get_img_equivtype, &code);
  const double ratio = fits.is_compressed() ? best_compression_ratio : 1;
  check_claimed_size(axes[0], axes[1], planes * std::abs(stored_code) / 8 / ratio,
                     bytes.size() - std::min<std::size_t>(unit.data, bytes.size()));
  check_claimed_stack(planes, planes * axes[0] * axes[1]);
  const auto* known = std::ranges::find(image_types, code, &std::pair<int, SampleType>::first);
  require<FormatError>(known != std::end(image_types), "the FITS file's BITPIX is {}", code);

  const std::string header = cards_of(fits);
  const bool has_blanks = std::ranges::count(split_cards(header), "BLANK", keyword_of) > 0;
  ImageFile file;
  for (LONGLONG k = 0; k < planes; ++k) {
    cv::Mat plane(static_cast<int>(axes[1]), static_cast<int>(axes[0]),
                  has_blanks ? CV_32F : depth_of_type(known->second));
    // Asked to mark missing floats, CFITSIO would also flush the smallest ones to zero.
    float blank = has_blanks || (fits.is_compressed() && code < 0) ? NAN : 0;
    int any_blank = 0;
    fits(fits_read_img, data_type(plane.depth()), 1 + k * plane.total(), plane.total(), &blank,
         plane.data, &any_blank);
    file.pages.push_back({.planes = {upside_down(plane)}, .storage = {known->second}});
  }
  auto& blocks = file.pages[0].metadata.blocks;
  blocks[Kind::fits_header] = header;
  if (unit.start > 0) blocks[Kind::fits_before] = bytes.substr(0, unit.start);
  if (unit.end < std::ssize(bytes)) blocks[Kind::fits_after] = bytes.substr(unit.end);
  if (fits.is_compressed()) file.unread = {"tile compression"};
  return file;
}

std::string encode_fits(const ImageFile& file) {
  const Metadata& metadata = file.pages[0].metadata;
  std::vector<cv::Mat> planes;
  for (const cv::Mat& image : file.planes()) {
    std::vector<cv::Mat> colours{image};
    if (image.channels() > 1) cv::split(image, colours);
    planes.insert(planes.end(), colours.rbegin(), colours.rend());
  }
  const cv::Mat& first = planes[0];
  const std::vector<std::string> cards = split_cards(metadata[Kind::fits_header]);
  std::vector<LONGLONG> axes = further_axes(cards, std::ssize(planes));
  axes.insert(axes.begin(), {first.cols, first.rows});
  const auto* known = std::ranges::find(image_types, stored_type(file.pages[0]),
                                        &std::pair<int, SampleType>::second);
  const bool fits_type = known != std::end(image_types) &&
                         (known->first < 0 || std::ranges::all_of(planes, [](const cv::Mat& plane) {
                            return cv::checkRange(plane);
                          }));

  Fits fits;
  fits.create();
  // After a first unit, which is left out below, the image becomes an extension.
  if (!metadata[Kind::fits_before].empty()) fits(fits_create_imgll, BYTE_IMG, 0, nullptr);
  fits(fits_create_imgll, fits_type ? known->first : FLOAT_IMG, static_cast<int>(axes.size()),
       axes.data());
  const std::vector<std::string> written = split_cards(cards_of(fits));
  for (const std::string& card : cards) {
    if (describes_storage(card) || std::ranges::count(written, card) > 0) continue;
    fits(fits_write_record, card.c_str());
  }
  for (std::size_t k = 0; k < planes.size(); ++k) {
    cv::Mat plane = upside_down(planes[k]);
    if (fits_type && known->first > 0 && plane.depth() == CV_32F) {  // CFITSIO would truncate.
      plane.forEach<float>([](float& value, const int* /*place*/) { value = std::round(value); });
    }
    fits(fits_write_img, data_type(plane.depth()), 1 + k * plane.total(), plane.total(),
         plane.data);
  }
  fits(fits_flush_file);
  const Fits::Extent unit = fits.extent();
  return std::string(metadata[Kind::fits_before])
      .append(fits.bytes().substr(unit.start, unit.end - unit.start))
      .append(metadata[Kind::fits_after]);
}

}  // namespace normprod::codecs
