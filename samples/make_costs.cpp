// Writes a small problem for `normprod solve`: terraced hills seen through heavy noise.

#include <normprod/io/npy.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <opencv2/core.hpp>

namespace {

constexpr std::size_t width = 192;
constexpr std::size_t height = 128;
constexpr std::size_t labels = 16;

int true_label(double x, double y) {
  const auto hill = [&](double centre_x, double centre_y, double radius) {
    return std::exp(-std::pow(std::hypot(x - centre_x, y - centre_y) / radius, 2));
  };
  const bool on_tower = x > 140 && x < 172 && y > 76 && y < 112;
  return on_tower ? 15 : static_cast<int>(13 * hill(60, 70, 42) + 8 * hill(140, 30, 30));
}

void write_problem(const normprod::Path& folder) {
  cv::RNG random(1);
  std::vector<std::int32_t> truth;
  std::vector<std::int32_t> costs;
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      truth.push_back(true_label(x, y));
      for (int label = 0; label < static_cast<int>(labels); ++label) {
        costs.push_back(10 * std::min(std::abs(label - truth.back()), 2) + random.uniform(0, 80));
      }
    }
  }
  // Edges are weak across the tower's walls, as if a guide image had shown them.
  std::vector<float> weights(2 * truth.size(), 1);
  for (std::size_t pixel = 0; pixel + width < truth.size(); ++pixel) {
    if (std::abs(truth[pixel] - truth[pixel + 1]) > 1) weights[pixel] = 0.25;
    if (std::abs(truth[pixel] - truth[pixel + width]) > 1) weights[truth.size() + pixel] = 0.25;
  }
  normprod::OutputFiles files;
  write_npy(files, folder / "costs.npy", {height, width, labels}, costs);
  write_npy(files, folder / "weights.npy", {2, height, width}, weights);
  write_npy(files, folder / "true-labels.npy", {height, width}, truth);
  files.commit();
}

}  // namespace

int main(int count, char** words) try {
  write_problem(count > 1 ? words[1] : ".");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
