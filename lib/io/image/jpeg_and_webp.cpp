#include "image/integers.h"
#include "image/vips.h"

namespace normprod::codecs {

ImageFile decode_jpeg(std::string_view bytes) {
  constexpr double one_bit_for_each_block = 1.0 / (8 * 64);
  return file_of(load_with_vips({"JPEG", "jpegload_buffer", one_bit_for_each_block}, bytes));
}

std::string encode_jpeg(const ImageFile& file) {
  const Page& page = file.pages[0];
  return save_with_vips(".jpg[Q=95,subsample_mode=off]", page.planes[0], page.metadata);
}

ImageFile decode_webp(std::string_view bytes) {
  require<FormatError>(bytes_at(bytes, 8, 4) == "WEBP", "this RIFF file is not a WebP image");
  return file_of(load_with_vips({"WebP", "webpload_buffer"}, bytes));
}

std::string encode_webp(const ImageFile& file) {
  const Page& page = file.pages[0];
  return save_with_vips(".webp[lossless,effort=1,Q=25]", page.planes[0], page.metadata);
}

}  // namespace normprod::codecs
