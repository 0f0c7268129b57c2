// Writes the sample pair, its true disparity and its calibration into the given folder.

#include "scene.h"

#include <fmt/core.h>
#include <normprod/io/image.h>

int main(int count, char** words) try {
  using namespace normprod;
  if (count != 2) throw std::invalid_argument("usage: make_stereo FOLDER");
  const Path folder = words[1];
  const cv::Size size(640, 400);
  const samples::StereoScene scene = samples::render_scene(size);
  const std::string camera = fmt::format("[{0} 0 {1}; 0 {0} {2}; 0 0 1]", scene.focal_length,
                                         (size.width - 1) / 2.0, (size.height - 1) / 2.0);
  OutputFiles files;
  write_image(files, folder / "left.png", scene.left);
  write_image(files, folder / "right.png", scene.right);
  write_image(files, folder / "truth.pfm", scene.truth);
  files.add(folder / "calib.txt",
            fmt::format("cam0={0}\ncam1={0}\ndoffs=0\nbaseline={1:g}\nwidth={2}\nheight={3}\n",
                        camera, 1000 * scene.baseline, size.width, size.height));
  files.commit();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
