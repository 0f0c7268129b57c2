#include <normprod/io/ply.h>

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace normprod {

void write_ply(OutputFiles& files, const Path& path, const cv::Mat3f& points,
               const cv::Mat3b& colours) {
  if (points.size() != colours.size()) throw std::invalid_argument("each point needs a colour");
  constexpr std::size_t vertex_bytes = sizeof(cv::Vec3f) + sizeof(cv::Vec3b);
  std::string body(points.total() * vertex_bytes, '\0');
  std::size_t count = 0;
  for (int y = 0; y < points.rows; ++y) {
    for (int x = 0; x < points.cols; ++x) {
      const cv::Vec3f& point = points(y, x);
      if (!std::isfinite(point[0] + point[1] + point[2])) continue;
      const cv::Vec3b rgb(colours(y, x)[2], colours(y, x)[1], colours(y, x)[0]);
      char* vertex = &body[count++ * vertex_bytes];
      std::memcpy(vertex, point.val, sizeof point);
      std::memcpy(vertex + sizeof point, rgb.val, sizeof rgb);
    }
  }
  const std::string header = fmt::format(
      "ply\nformat binary_{}_endian 1.0\ncomment metres; x right, y down, z forward\n"
      "element vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
      std::endian::native == std::endian::little ? "little" : "big", count);
  files.add(path, header, std::string_view(body).substr(0, count * vertex_bytes));
}

}  // namespace normprod
