#include <normprod/io/disparity_file.h>

#include <fmt/core.h>
#include <normprod/io/image.h>

#include <normprod/core/errors.h>

#include <cmath>
#include <limits>
#include <opencv2/core.hpp>

namespace normprod {
namespace {

constexpr float unknown = std::numeric_limits<float>::infinity();

cv::Mat finite(const cv::Mat1f& values) { return cv::abs(values) < unknown; }

}  // namespace

cv::Mat1f decode_disparity(const cv::Mat& image, double scale) {
  std::vector<cv::Mat> channels;
  cv::split(image, channels);
  const cv::Mat& stored = channels[0];
  if (channels.size() > 2 && cv::countNonZero((stored != channels[1]) | (stored != channels[2]))) {
    throw InvalidInput("truth", "this is a coloured picture, not a map of disparities");
  }
  cv::Mat1f disparity;
  stored.convertTo(disparity, CV_32F, 1 / scale);
  disparity.setTo(cv::Scalar(unknown), stored.depth() == CV_32F ? ~finite(disparity) : stored == 0);
  return disparity;
}

void write_kitti_disparity(OutputFiles& files, const Path& path, const cv::Mat1f& disparity) {
  const cv::Mat known = finite(disparity);
  double least = 0;
  double most = 0;
  cv::minMaxLoc(disparity, &least, &most, nullptr, nullptr, known);
  if (least < 0 || most * kitti_scale > std::numeric_limits<std::uint16_t>::max()) {
    throw FileError(path, fmt::format("KITTI's format holds disparities from 0 to {}, but these "
                                      "run from {:.1f} to {:.1f}; write a .pfm instead",
                                      max_kitti_disparity, least, most));
  }
  cv::Mat stored;
  disparity.convertTo(stored, CV_16U, kitti_scale);
  stored = cv::max(stored, 1);  // 0 means unknown.
  stored.setTo(0, ~known);
  write_image(files, path, stored);
}

}  // namespace normprod
