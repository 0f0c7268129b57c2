#include <normprod/vision/pixels.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <span>

namespace normprod {

cv::Mat1b mask_of(const cv::Mat& image) {
  std::vector<cv::Mat> channels;
  cv::split(image, channels);
  cv::Mat mask = channels[0] != 0;
  for (int colour = 1; colour < colour_count(image); ++colour) mask |= channels[colour] != 0;
  return mask & visible_pixels(image);
}

cv::Mat1b visible_pixels(const cv::Mat& image) {
  if (image.channels() == colour_count(image)) return {image.size(), 255};
  cv::Mat alpha;
  cv::extractChannel(image, alpha, colour_count(image));
  return alpha != 0;
}

std::size_t count_missing_pixels(const cv::Mat& image, const cv::Mat1b& mask) {
  if (image.depth() != CV_32F) return 0;
  const auto is_present = [](float value) { return std::abs(value) <= largest_sample; };
  std::size_t count = 0;
  for (int y = 0; y < image.rows; ++y) {
    for (int x = 0; x < image.cols; ++x) {
      const std::span colours(image.ptr<float>(y, x), colour_count(image));
      count += !std::ranges::all_of(colours, is_present) && (mask.empty() || mask(y, x) != 0);
    }
  }
  return count;
}

}  // namespace normprod
