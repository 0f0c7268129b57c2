#include "denoise/noise/noise_curve.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace normprod::denoising {
namespace {

constexpr int bins = 10;
/// Each bin is drawn to the overall level as if by one cell this precise, which is to within 25%.
constexpr double prior_precision = 16;
/// Levels whose logarithms spread less than this are one level.
constexpr double least_spread = 0.08;

struct Pool {
  void add(const Cell& cell) {
    ++count;
    weight += cell.weight();
    log_level += cell.weight() * cell.log_level;
    brightness += cell.weight() * cell.brightness;
  }

  int count = 0;
  double weight = 0;
  double log_level = 0;
  double brightness = 0;
};

}  // namespace

Polyline noise_curve(std::vector<Cell> cells, bool uniform) {
  std::ranges::stable_sort(cells, {}, &Cell::brightness);
  const double darkest = cells.front().brightness;
  const double span = cells.back().brightness - darkest;
  Pool all;
  std::array<Pool, bins> pools;
  for (const Cell& cell : cells) {
    // Half by rank and half by value, so that neither a vast background nor a rare highlight has
    // the bins to itself.
    const double rank = 1.0 * all.count / cells.size();
    const double value = span > 0 ? std::sqrt((cell.brightness - darkest) / span) : 0;
    pools.at(static_cast<int>(bins * (rank + value) / 2)).add(cell);
    all.add(cell);
  }

  const double overall = all.log_level / all.weight;
  Polyline curve;
  double spread = 0;
  for (const Pool& pool : pools) {
    if (pool.count == 0) continue;
    const double log_level =
        (pool.log_level + prior_precision * overall) / (pool.weight + prior_precision);
    spread += pool.count * square(log_level - overall) / all.count;
    const double brightness = pool.brightness / pool.weight;
    if (!curve.x.empty() && brightness <= curve.x.back()) continue;
    curve.x.push_back(brightness);
    curve.y.push_back(std::exp(2 * log_level));
  }
  return uniform || spread < square(least_spread) ? Polyline{{0}, {std::exp(2 * overall)}} : curve;
}

}  // namespace normprod::denoising
