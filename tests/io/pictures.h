#pragma once

// ImageMagick is the oracle: it writes the files that we read, and reads those that we write.

#include "catch.h"
#include "scratch_folder.h"

#include <fmt/core.h>
#include <normprod/io/image.h>
#include <normprod/io/image_file.h>

#include <opencv2/core.hpp>

inline void magick(const ScratchFolder& folder, const std::string& words) {
  REQUIRE(std::system(
              fmt::format("cd '{}' && convert {}", folder.path().string(), words).c_str()) == 0);
}

/// A file's pixels as ImageMagick sees them, in the type of `like`.
inline cv::Mat seen_by_magick(const ScratchFolder& folder, const std::string& name,
                              const cv::Mat& like) {
  magick(folder,
         fmt::format("{} -auto-orient -colorspace sRGB -depth 16 -endian LSB rgba:raw", name));
  std::string raw = folder.read("raw");
  REQUIRE(raw.size() == like.total() * 8);
  const std::vector<std::vector<int>> sources{
      {0, 0}, {0, 0, 3, 1}, {2, 0, 1, 1, 0, 2}, {2, 0, 1, 1, 0, 2, 3, 3}};
  cv::Mat image(like.size(), CV_16UC(like.channels()));
  cv::mixChannels(cv::Mat(like.size(), CV_16UC4, raw.data()), image, sources[like.channels() - 1]);
  const double scale = like.depth() == CV_8U ? 1.0 / 257 : like.depth() == CV_16U ? 1 : 1.0 / 65535;
  image.convertTo(image, like.depth(), scale);
  return image;
}

inline cv::Mat random_image(cv::Size size, int type) {
  cv::Mat image(size, type);
  const int depth = CV_MAT_DEPTH(type);
  cv::RNG(type + 1).fill(image, cv::RNG::UNIFORM, 0,
                         depth == CV_8U    ? 256
                         : depth == CV_16U ? 65536
                                           : 1);
  return image;
}

inline double distance(const cv::Mat& a, const cv::Mat& b) { return cv::norm(a, b, cv::NORM_INF); }

/// What ImageMagick's escapes, such as %z for the depth, say of a file.
inline std::string told_by_magick(const ScratchFolder& folder, const std::string& name,
                                  const std::string& escapes) {
  magick(folder, fmt::format("{} -format '{}' info:told", name, escapes));
  return folder.read("told");
}

/// Reads a file, and writes it again in the format that `name` picks.
inline std::string rewritten(const std::string& bytes, const std::string& name) {
  return normprod::encode_image_file(name, normprod::decode_image_file("input", bytes));
}

inline std::string little_endian(std::uint32_t value, int size) {
  std::string bytes;
  for (int k = 0; k < size; ++k) bytes += static_cast<char>(value >> 8 * k);
  return bytes;
}
