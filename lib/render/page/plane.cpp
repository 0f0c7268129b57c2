#include "page/plane.h"

#include "page/html.h"

#include <fmt/core.h>
#include <normprod/io/image.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace normprod {
namespace {

/// value = offset + step × code.
struct Coding {
  double offset = 0;
  double step = 1;
  int fine_bits = 0;
  /// The code for no value; −1 where every pixel has one.
  int missing = -1;
};

/// As labels are, which take a floating-point type only to have gaps.
bool are_whole(const cv::Mat1f& values) {
  return std::none_of(values.begin(), values.end(),
                      [](float value) { return std::floor(value) < value; });
}

Coding coding_for(const cv::Mat& values, Fidelity fidelity) {
  if (values.depth() == CV_8U) return {};
  const ValueRange range = finite_range({&values, 1});
  const double span = range.high - range.low;
  if (values.depth() <= CV_32S && span < 65536) {
    const int bits = static_cast<int>(std::bit_width(static_cast<unsigned>(span)));
    return {.offset = range.low, .fine_bits = std::max(0, bits - 8)};
  }
  const int fine_bits = fidelity == Fidelity::rough ? 0 : 4;
  const int missing = (256 << fine_bits) - 1;
  const int steps = fidelity == Fidelity::rough ? 128 : missing - 2;
  // With a power of two for a step, round values stay round.
  double step = span > 0 ? std::exp2(std::ceil(std::log2(span / steps))) : 1;
  if (fidelity == Fidelity::values && step < 1 && are_whole(values.reshape(1))) step = 1;
  return {span > 0 ? std::floor(range.low / step) * step : range.low, step, fine_bits, missing};
}

/// The leading eight bits of each code, and the rest.
std::pair<cv::Mat, cv::Mat> split_codes(const cv::Mat& values, const Coding& coding) {
  if (values.depth() == CV_8U) return {values, {}};
  cv::Mat coarse(values.size(), CV_8UC(values.channels()));
  cv::Mat fine(values.size(), coarse.type());
  cv::Mat_<float> row;
  for (int y = 0; y < values.rows; ++y) {
    values.row(y).reshape(1).convertTo(row, CV_32F);
    for (int k = 0; k < row.cols; ++k) {
      const int code =
          std::isfinite(row(k)) ? cvRound((row(k) - coding.offset) / coding.step) : coding.missing;
      coarse.ptr(y)[k] = code >> coding.fine_bits;
      fine.ptr(y)[k] = code & ((1 << coding.fine_bits) - 1);
    }
  }
  return {coarse, fine};
}

cv::Mat thinned(const cv::Mat& image, int stride) {
  if (stride == 1) return image;
  cv::Mat result((image.rows + stride - 1) / stride, (image.cols + stride - 1) / stride,
                 image.type());
  for (int y = 0; y < result.rows; ++y) {
    for (int x = 0; x < result.cols; ++x) {
      std::copy_n(image.ptr(y * stride, x * stride), image.elemSize(), result.ptr(y, x));
    }
  }
  return result;
}

}  // namespace

std::string plane_html(const Plane& plane, int stride) {
  const Picture& picture = plane.picture;
  const cv::Mat values = without_alpha(thinned(picture.values, stride));
  const Coding coding = coding_for(values, plane.fidelity);
  const auto [coarse, fine] = split_codes(values, coding);
  const bool lossy = plane.fidelity == Fidelity::looks && values.depth() == CV_8U;
  const auto png_url = [](const cv::Mat& image) {
    return data_url("image/png", encode_image("plane.png", image));
  };

  std::string html = fmt::format(
      R"(<div class="plane" id="{}" data-title="{}" data-unit="{}" data-look="{}" data-low="{}" )"
      R"(data-high="{}" data-palette="{}" data-channels="{}" data-offset="{}" data-step="{}" )"
      R"(data-fine-bits="{}" data-missing="{}" data-lossy="{}"><img alt="{}" src="{}">)",
      plane.id, escaped(picture.title), escaped(picture.unit),
      std::array{"photo", "quantity", "classes"}.at(static_cast<std::size_t>(picture.look)),
      plane.scale.range.low, plane.scale.range.high, plane.palette, values.channels(),
      coding.offset, coding.step, coding.fine_bits, coding.missing, lossy, escaped(picture.title),
      lossy ? data_url("image/jpeg", encode_image("plane.jpg", coarse)) : png_url(coarse));
  if (coding.fine_bits > 0) html += fmt::format(R"(<img hidden alt="" src="{}">)", png_url(fine));
  return html + "</div>";
}

std::string palette_html(std::string_view id, const Palette& palette) {
  std::string colours;
  for (const cv::Vec3b& bgr : palette) {
    colours += fmt::format("{:02x}{:02x}{:02x}", bgr[2], bgr[1], bgr[0]);
  }
  return fmt::format(R"(<data hidden id="{}" value="{}"></data>)", id, colours);
}

}  // namespace normprod
