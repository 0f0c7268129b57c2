// Writes a clean picture, a noisy copy, and a mask of scratches into the given folder.

#include "noise.h"
#include "scene.h"

#include <normprod/io/image.h>

#include <opencv2/imgproc.hpp>

int main(int count, char** words) try {
  using namespace normprod;
  if (count != 2) throw std::invalid_argument("usage: make_noisy FOLDER");
  const Path folder = words[1];
  const cv::Size size(480, 300);
  cv::Mat clean;  // Shrinking averages away the noise of the renderer's camera.
  cv::resize(samples::render_scene(size * 2, 1).left, clean, size, 0, 0, cv::INTER_AREA);
  cv::Mat1b mask(size, 255);
  cv::RNG random(3);
  const auto anywhere = [&] {
    const int x = random.uniform(0, size.width);
    return cv::Point(x, random.uniform(0, size.height));
  };
  for (int scratch = 0; scratch < 12; ++scratch) {
    const cv::Point start = anywhere();
    cv::line(mask, start, anywhere(), 0, 1 + scratch % 3);
  }
  OutputFiles files;
  write_image(files, folder / "clean.png", clean);
  write_image(files, folder / "noisy.png", samples::with_gaussian_noise(clean, 25));
  write_image(files, folder / "mask.png", mask);
  files.commit();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
