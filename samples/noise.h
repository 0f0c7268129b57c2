#pragma once

#include <opencv2/core.hpp>

// Seeded noise, for the samples, the tests and the benchmarks.

namespace normprod::samples {

/// Of any depth; integers are rounded and clipped.
inline cv::Mat with_gaussian_noise(const cv::Mat& image, double sigma, int seed = 1) {
  cv::Mat noise(image.size(), CV_32FC(image.channels()));
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(sigma));
  cv::Mat noisy;
  cv::add(image, noise, noisy, cv::noArray(), image.depth());
  return noisy;
}

/// Replaces `share` of the samples of an 8-bit image by `draw(random)`.
template <class Draw>
cv::Mat with_impulses(const cv::Mat& image, double share, Draw draw) {
  cv::RNG random(2);
  cv::Mat noisy = image.clone();
  for (uchar& sample : cv::Mat1b(noisy.reshape(1))) {
    if (random.uniform(0.0, 1.0) < share) sample = draw(random);
  }
  return noisy;
}

inline cv::Mat with_salt_and_pepper(const cv::Mat& image, double share) {
  return with_impulses(image, share, [](cv::RNG& random) { return 255 * random.uniform(0, 2); });
}

inline cv::Mat with_random_impulses(const cv::Mat& image, double share) {
  return with_impulses(image, share, [](cv::RNG& random) { return random.uniform(0, 256); });
}

}  // namespace normprod::samples
