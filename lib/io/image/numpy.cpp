#include "image/codecs.h"
#include "image/samples.h"
#include "npy/npy_bytes.h"

namespace normprod::codecs {

/// Height × width, or height × width × channels in NumPy's usual order: RGB.
ImageFile decode_npy(std::string_view bytes) {
  const NpyHeader header = parse_npy_header(bytes, bytes.size());
  const Shape& shape = header.shape;
  require<FormatError>(shape.size() == 2 || (shape.size() == 3 && shape[2] <= 4),
                       "an image must be height × width, or height × width × 1 to 4 channels");
  check_claimed_size(static_cast<std::int64_t>(shape[1]), static_cast<std::int64_t>(shape[0]), 0,
                     0);
  const SampleType type = header.kind == 'b' || header.size > sizeof(double)
                              ? type_of_depth(CV_32F)
                              : SampleType{header.kind, static_cast<int>(8 * header.size)};
  NpyArray array = parse_npy(bytes);
  cv::Mat image;
  std::visit(
      [&]<class T>(Buffer<T>& numbers) {
        cv::Mat(static_cast<int>(shape[0]), static_cast<int>(shape[1]),
                CV_MAKETYPE(cv::DataType<T>::depth, shape.size() == 3 ? shape[2] : 1),
                numbers.data())
            .convertTo(image, depth_of_type(type));
      },
      array.numbers);
  return file_of({.planes = {swap_red_and_blue(image)}, .storage = {type}});
}

std::string encode_npy(const ImageFile& file) {
  const cv::Mat& image = file.pages[0].planes[0];
  const SampleType type = stored_type(file.pages[0]);
  Shape shape{static_cast<std::size_t>(image.rows), static_cast<std::size_t>(image.cols)};
  if (image.channels() > 1) shape.push_back(image.channels());
  std::string bytes = format_npy_header(type.kind, type.bits / 8, shape);
  for (int y = 0; y < image.rows; ++y) {
    const cv::Mat row = pack(swap_red_and_blue(image.row(y)), type);
    bytes.append(row.ptr<char>(), row.cols);
  }
  return bytes;
}

}  // namespace normprod::codecs
