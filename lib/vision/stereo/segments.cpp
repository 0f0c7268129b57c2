#include "stereo/segments.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <numeric>

namespace normprod::stereo {
namespace {

constexpr float seg_k = 60;
constexpr float seg_growth = 5;
constexpr int seg_levels = 2;
constexpr int seg_min = 30;
constexpr float seg_sigma = 0;

struct Edge {
  int from;
  int to;
  int contrast;
};

/// The grid's edges, in order of rising contrast.
std::vector<Edge> sorted_edges(const View& view) {
  const int width = view.size().width;
  const int pixels = view.size().area();
  std::array<cv::Mat1b, 3> colour;
  for (int c = 0; c < 3; ++c)
    if (seg_sigma > 0)
      cv::GaussianBlur(view.colour[c], colour[c], {3, 3}, seg_sigma);
    else
      colour[c] = view.colour[c];
  const auto for_edges = [&](const auto& visit) {
    const auto join = [&](int from, int to) {
      int contrast = 0;
      for (const cv::Mat1b& plane : colour) contrast += std::abs(plane.data[from] - plane.data[to]);
      visit(Edge{from, to, contrast});
    };
    for (int row = 0; row < pixels; row += width) {
      for (int at = row; at + 1 < row + width; ++at) join(at, at + 1);
      for (int at = row; at < row + width && at + width < pixels; ++at) join(at, at + width);
    }
  };
  std::array<int, 3 * 255 + 2> starts{};
  for_edges([&](const Edge& edge) { ++starts[edge.contrast + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Edge> edges(starts.back());
  for_edges([&](const Edge& edge) { edges[starts[edge.contrast]++] = edge; });
  return edges;
}

class Forest {
 public:
  explicit Forest(int pixels) : parent_(pixels), regions_(pixels) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  struct Region {
    int size = 1;
    /// The largest contrast that joined it.
    int contrast = 0;
  };

  /// Joins regions along the edges, in order, where `joins(a, b, contrast)`. Drops the edges that
  /// then lie inside a region.
  template <class Rule>
  void merge(std::vector<Edge>& edges, const Rule& joins) {
    std::size_t kept = 0;
    for (const Edge edge : edges) {
      int a = root(edge.from);
      int b = root(edge.to);
      if (a == b) continue;
      if (!joins(regions_[a], regions_[b], edge.contrast)) {
        edges[kept++] = {a, b, edge.contrast};
        continue;
      }
      if (regions_[a].size < regions_[b].size) std::swap(a, b);
      parent_[b] = a;
      regions_[a].size += regions_[b].size;
      if (track)
        regions_[a].contrast =
            std::max({regions_[a].contrast, regions_[b].contrast, edge.contrast});
    }
    edges.resize(kept);
  }
  bool track = true;

  Segments segments(cv::Size size) {
    Segments segments{cv::Mat1i(size)};
    int* index = segments.index[0];
    for (int at = 0; at < size.area(); ++at) {
      if (parent_[at] == at) index[at] = segments.count++;
    }
    for (int at = 0; at < size.area(); ++at) index[at] = index[root(at)];
    return segments;
  }

 private:
  int root(int at) {
    while (parent_[at] != at) at = parent_[at] = parent_[parent_[at]];
    return at;
  }

  std::vector<int> parent_;
  std::vector<Region> regions_;
};

}  // namespace

std::vector<Segments> segment(const View& view) {
  std::vector<Edge> edges = sorted_edges(view);
  Forest forest(view.size().area());
  std::vector<Segments> levels;
  float scale = seg_k;
  for (int level = 0; level < seg_levels; ++level, scale *= seg_growth) {
    forest.track = true;
    forest.merge(edges, [&](Forest::Region a, Forest::Region b, int contrast) {
      const auto accepts = [&](Forest::Region region) {
        return static_cast<float>(contrast - region.contrast) * region.size <= scale;
      };
      return accepts(a) && accepts(b);
    });
    forest.track = false;
    if (level == 0)
      forest.merge(edges, [](Forest::Region a, Forest::Region b, int /*contrast*/) {
        return std::min(a.size, b.size) < seg_min;
      });
    levels.push_back(forest.segments(view.size()));
  }
  return levels;
}

}  // namespace normprod::stereo
