#include "bench/grid_models.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace {

using namespace normprod;

/// From 0 to 1: tilted planes on warped cells about 50 pixels across.
double patchwork(int x, int y) {
  const double u = (x + 15 * std::sin(y / 23.0)) / 50;
  const double v = (y + 15 * std::sin(x / 31.0)) / 50;
  const double level = std::sin(12.9 * std::floor(u) + 78.2 * std::floor(v));
  return 0.45 + 0.4 * level + 0.05 * (u - std::floor(u) + v - std::floor(v));
}

}  // namespace

GridMrf patchwork_model(int width, int height, int labels, Smoothness smoothness, bool windows) {
  std::minstd_rand random(1);
  GridMrf model{.width = width, .height = height, .labels = labels, .smoothness = smoothness};
  const double range = windows ? 64 : labels;
  Buffer<std::uint8_t> costs(model.pixels() * labels);
  Buffer<std::uint8_t> weights(2 * model.pixels());
  for (std::size_t pixel = 0; pixel < model.pixels(); ++pixel) {
    const int x = static_cast<int>(pixel % width);
    const int y = static_cast<int>(pixel / width);
    const double truth = patchwork(x, y);
    if (windows) model.offsets.push_back(static_cast<int>(range * truth) - labels / 2);
    for (int l = 0; l < labels; ++l) {
      const double miss = std::abs(l + model.offset(pixel) - range * truth);
      costs[pixel * labels + l] = static_cast<int>(std::min(8 * miss, 16.0)) + random() % 32;
    }
    weights[pixel] = std::abs(patchwork(x + 1, y) - truth) < 0.02 ? 2 : 1;
    weights[model.pixels() + pixel] = std::abs(patchwork(x, y + 1) - truth) < 0.02 ? 2 : 1;
  }
  model.costs = std::move(costs);
  model.edge_weights = std::move(weights);
  return model;
}

GridMrf restoration_model(int side, Smoothness smoothness) {
  std::minstd_rand random(2);
  std::normal_distribution noise(0.0, 20.0);
  GridMrf model{.width = side, .height = side, .labels = 256, .smoothness = smoothness};
  Buffer<std::uint16_t> costs(model.pixels() * 256);
  for (std::size_t pixel = 0; pixel < model.pixels(); ++pixel) {
    const int x = static_cast<int>(pixel % side);
    const int y = static_cast<int>(pixel / side);
    const int seen = std::clamp(static_cast<int>(255 * patchwork(x, y) + noise(random)), 0, 255);
    const bool missing = std::hypot(x - side / 2, y - side / 3) < 15;
    for (int l = 0; l < 256; ++l) costs[pixel * 256 + l] = missing ? 0 : (l - seen) * (l - seen);
  }
  model.costs = std::move(costs);
  return model;
}
