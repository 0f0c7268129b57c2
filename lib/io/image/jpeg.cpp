#include "image/codecs.h"

#include <cstdio>  // Before jpeglib.h, which uses FILE.

#include <jerror.h>
#include <jpeglib.h>

#include <cstdlib>

namespace normprod::codecs {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;

[[noreturn]] void throw_error(j_common_ptr jpeg) {
  if (jpeg->err->msg_code == JWRN_JPEG_EOF) throw FormatError("the JPEG is truncated");
  char message[JMSG_LENGTH_MAX];
  jpeg->err->format_message(jpeg, message);
  throw FormatError(std::string("the JPEG is damaged: ") + message);
}

/// libjpeg only warns where pixels are missing, and makes some up.
void refuse_lost_pixels(j_common_ptr jpeg, int /*level*/) {
  for (const int code : {JWRN_JPEG_EOF, JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_MUST_RESYNC,
                         JWRN_BOGUS_PROGRESSION}) {
    if (jpeg->err->msg_code == code) throw_error(jpeg);
  }
}

template <class State>
struct Session : State {
  jpeg_error_mgr errors{};

  Session() : State{} {
    this->err = jpeg_std_error(&errors);
    errors.error_exit = throw_error;
    errors.emit_message = refuse_lost_pixels;
  }
  ~Session() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }
};

int orientation_of(const jpeg_decompress_struct& jpeg) {
  for (auto* marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view block(reinterpret_cast<char*>(marker->data), marker->data_length);
    if (block.starts_with("Exif")) return exif_orientation(block);
  }
  return 1;
}

}  // namespace

cv::Mat decode_jpeg(std::string_view bytes) {
  Session<jpeg_decompress_struct> jpeg;
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_save_markers(&jpeg, exif_marker, 0xFFFF);
  jpeg_read_header(&jpeg, TRUE);
  // Huffman coding needs a bit for each 8 × 8 block.
  check_claimed_size(jpeg.image_width, jpeg.image_height, 1.0 / (8 * 64), bytes.size());
  if (jpeg.num_components != 1 && jpeg.num_components != 3) {
    throw FormatError("the JPEG is neither grey nor RGB; convert it from CMYK first");
  }
  if (jpeg.num_components == 3) jpeg.out_color_space = JCS_EXT_BGR;
  const int orientation = orientation_of(jpeg);

  jpeg_start_decompress(&jpeg);
  cv::Mat image(static_cast<int>(jpeg.output_height), static_cast<int>(jpeg.output_width),
                CV_8UC(jpeg.output_components));
  for (int y = 0; y < image.rows; ++y) {
    JSAMPROW row = image.ptr(y);
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_decompress(&jpeg);
  return upright(image, orientation);
}

std::string encode_jpeg(const cv::Mat& image) {
  if (std::max(image.cols, image.rows) > JPEG_MAX_DIMENSION) {
    throw FormatError("a JPEG cannot be wider or higher than 65500 pixels; use .png");
  }
  struct Memory {
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    ~Memory() { std::free(bytes); }
  } memory;
  Session<jpeg_compress_struct> jpeg;
  jpeg_create_compress(&jpeg);
  jpeg_mem_dest(&jpeg, &memory.bytes, &memory.size);
  jpeg.image_width = image.cols;
  jpeg.image_height = image.rows;
  jpeg.input_components = image.channels();
  jpeg.in_color_space = image.channels() == 1 ? JCS_GRAYSCALE : JCS_EXT_BGR;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 95, TRUE);
  jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;  // Colour at full size.

  jpeg_start_compress(&jpeg, TRUE);
  for (int y = 0; y < image.rows; ++y) {
    auto* row = const_cast<JSAMPROW>(image.ptr(y));
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  return {reinterpret_cast<char*>(memory.bytes), memory.size};
}

}  // namespace normprod::codecs
