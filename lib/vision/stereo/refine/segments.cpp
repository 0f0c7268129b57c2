#include "stereo/refine/segments.h"

#include <tbb/parallel_for_each.h>
#include <opencv2/core.hpp>

#include <algorithm>
#include <array>
#include <numeric>

namespace normprod::stereo {
namespace {

/// A region of n pixels takes in contrasts that exceed those inside it by up to this ÷ n.
constexpr int leniency = 70;
constexpr int least_pixels = 30;

/// Edge 2p joins pixel p to the right, and edge 2p + 1 down.
class SortedEdges {
 public:
  explicit SortedEdges(const View& view) : width_(view.size().width) {
    const int pixels = view.size().area();
    const std::array contrasts{contrasts_at(view, 1), contrasts_at(view, width_)};
    const auto for_edges = [&](const auto& visit) {
      for (int row = 0; row < pixels; row += width_) {
        for (int at = row; at + 1 < row + width_; ++at) visit(2 * at, contrasts[0](at));
      }
      for (int at = 0; at + width_ < pixels; ++at) visit(2 * at + 1, contrasts[1](at));
    };
    for_edges([&](int /*edge*/, int contrast) { ++ends_[contrast]; });
    edges_.resize(std::reduce(ends_.begin(), ends_.end()));
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), 0);
    for_edges([&](int edge, int contrast) { edges_[ends_[contrast]++] = edge; });
  }

  /// Calls `visit(from, to, contrast)` in order of rising contrast.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int contrast = 0, index = 0; contrast < std::ssize(ends_); ++contrast) {
      for (; index < ends_[contrast]; ++index) {
        const int from = edges_[index] >> 1;
        visit(from, from + 1 + (edges_[index] & 1) * (width_ - 1), contrast);
      }
    }
  }

 private:
  /// Between each pixel and the one `step` after it in memory, summed over the colours up to 255.
  static cv::Mat1b contrasts_at(const View& view, int step) {
    const int count = view.size().area() - step;
    cv::Mat1b sum = cv::Mat1b::zeros(1, count);
    if (count == 0) return sum;
    cv::Mat1b difference;
    for (const cv::Mat1b& plane : view.colour) {
      cv::absdiff(cv::Mat1b(1, count, plane.data), cv::Mat1b(1, count, plane.data + step),
                  difference);
      sum += difference;
    }
    return sum;
  }

  int width_;
  std::array<int, 256> ends_{};
  std::vector<int> edges_;
};

/// Union and find, over regions that know their size and the largest contrast that joined them.
class Forest {
 public:
  explicit Forest(int pixels) : parents_(pixels), sizes_(pixels, 1), contrasts_(pixels) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  int root(int at) {
    while (parents_[at] != parents_[parents_[at]]) at = parents_[at] = parents_[parents_[at]];
    return parents_[at];
  }
  int size(int root) const { return sizes_[root]; }
  bool accepts(int root, int contrast) const {
    return (contrast - contrasts_[root]) * sizes_[root] <= leniency;
  }
  void join(int a, int b, int contrast) {
    const int larger = sizes_[a] < sizes_[b] ? b : a;
    parents_[a + b - larger] = larger;
    sizes_[larger] = sizes_[a] + sizes_[b];
    contrasts_[larger] = static_cast<std::uint8_t>(contrast);
  }

 private:
  std::vector<int> parents_;
  std::vector<int> sizes_;
  std::vector<std::uint8_t> contrasts_;
};

Forest grow_regions(const View& view) {
  Forest forest(view.size().area());
  std::vector<std::pair<int, int>> refused;
  refused.reserve(view.size().area());
  SortedEdges(view).for_each([&](int from, int to, int contrast) {
    const int a = forest.root(from);
    const int b = forest.root(to);
    if (a == b) return;
    if (forest.accepts(a, contrast) && forest.accepts(b, contrast)) {
      forest.join(a, b, contrast);
    } else if (std::min(forest.size(a), forest.size(b)) < least_pixels) {
      refused.emplace_back(a, b);
    }
  });
  for (const auto& [from, to] : refused) {
    const int a = forest.root(from);
    const int b = forest.root(to);
    if (a != b && std::min(forest.size(a), forest.size(b)) < least_pixels) forest.join(a, b, 0);
  }
  return forest;
}

void measure(const View& view, Segments::Segment& segment) {
  cv::Vec3i colour;
  cv::Point2l sum;
  int left = view.size().width;
  int right = 0;
  for (const cv::Point pixel : segment.pixels) {
    for (int channel = 0; channel < 3; ++channel) colour[channel] += view.colour[channel](pixel);
    sum += cv::Point2l(pixel.x, pixel.y);
    left = std::min(left, pixel.x);
    right = std::max(right, pixel.x);
  }
  const auto count = static_cast<float>(segment.pixels.size());
  segment.colour = cv::Vec3f(colour) / count;
  segment.centre = cv::Point2f(sum.x, sum.y) / count;
  segment.box = {cv::Point(left, segment.pixels.front().y),
                 cv::Point(right, segment.pixels.back().y)};
}

}  // namespace

Segments::Segments(const View& view) : pixels_(view.size().area()) {
  Forest forest = grow_regions(view);
  std::vector<int> next(pixels_.size(), -1);
  int taken = 0;
  for (int y = 0, at = 0; y < view.size().height; ++y) {
    for (int x = 0; x < view.size().width; ++x, ++at) {
      const int root = forest.root(at);
      if (next[root] < 0) {
        next[root] = taken;
        segments_.push_back({std::span(pixels_).subspan(taken, forest.size(root))});
        taken += forest.size(root);
      }
      pixels_[next[root]++] = {x, y};
    }
  }
  tbb::parallel_for_each(segments_, [&](Segment& segment) { measure(view, segment); });
}

}  // namespace normprod::stereo
