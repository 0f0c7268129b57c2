#include "image/codecs.h"

#include <libexif/exif-data.h>

#include <memory>
#include <opencv2/core.hpp>

namespace normprod::codecs {

int exif_orientation(std::string_view block) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()), block.size()),
      exif_data_unref);
  if (!data) return 1;
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

cv::Mat upright(const cv::Mat& stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  // 5 to 8 are 1 to 4 after a transposition. Those are: as is, mirrored, turned round, upside down.
  cv::Mat image = orientation >= 5 ? stored.t() : stored;
  constexpr int flip_codes[] = {1, -1, 0};
  if (const int flip = (orientation - 1) % 4) cv::flip(image, image, flip_codes[flip - 1]);
  return image;
}

}  // namespace normprod::codecs
