#include <normprod/vision/pixels.h>

#include <opencv2/core.hpp>

namespace normprod {

cv::Mat1b mask_of(const cv::Mat& image) {
  std::vector<cv::Mat> channels;
  cv::split(image, channels);
  cv::Mat mask = channels[0] != 0;
  for (int colour = 1; colour < colour_count(image); ++colour) mask |= channels[colour] != 0;
  if (image.channels() > colour_count(image)) mask &= channels.back() != 0;
  return mask;
}

}  // namespace normprod
