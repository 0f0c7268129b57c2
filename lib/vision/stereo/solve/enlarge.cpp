#include "stereo/solve/enlarge.h"

#include "stereo/rows.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace normprod::stereo {
namespace {

/// Where a pixel lies: so far from its own node towards the next nearest.
struct Between {
  Between(int pixel, int stride, int nodes) : own(pixel / stride) {
    const float off = (pixel % stride + 0.5F) / stride - 0.5F;
    next = std::clamp(own + (off < 0 ? -1 : 1), 0, nodes - 1);
    share = std::abs(off);
  }

  float of(float at_own, float at_next, float jump) const {
    const float step = at_next - at_own;
    return at_own + (std::abs(step) < jump ? share * step : 0);
  }

  int own;
  int next;
  float share;
};

}  // namespace

cv::Mat1f enlarged(const cv::Mat1f& map, int stride, cv::Size size, float jump) {
  if (stride == 1) return map;
  std::vector<Between> columns;
  columns.reserve(size.width);
  for (int x = 0; x < size.width; ++x) columns.emplace_back(x, stride, map.cols);
  cv::Mat1f wide(map.rows, size.width);
  for_rows(map.rows, [&, jump](int y) {
    std::ranges::transform(columns, wide[y], [row = map[y], jump](const Between& at) {
      return at.of(row[at.own], row[at.next], jump);
    });
  });
  cv::Mat1f result(size);
  for_rows(size.height, [&](int y) {
    const Between at(y, stride, map.rows);
    std::transform(wide[at.own], wide[at.own] + size.width, wide[at.next], result[y],
                   [at, jump](float own, float next) { return at.of(own, next, jump); });
  });
  return result;
}

}  // namespace normprod::stereo
