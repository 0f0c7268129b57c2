// Writes two segmentation problems for `normprod solve`: a picture and a scan, each with a few
// strokes that say what belongs where (Boykov and Jolly, 2001).

#include "scene.h"

#include <normprod/io/image.h>
#include <normprod/io/npy.h>
#include <normprod/model/pairwise_mrf.h>

#include <cmath>
#include <cstdio>
#include <opencv2/imgproc.hpp>

namespace {

using namespace normprod;

/// A stroke's pixels hold its label plus 1. A volume's slices stand one below the other.
struct Scribbled {
  Lattice lattice;
  cv::Mat3b values;
  cv::Mat1b strokes;
  int labels = 0;

  /// In a slice, as shares of its width and height.
  void draw(int label, const std::vector<cv::Point2d>& places, int slice = 0) {
    std::vector<cv::Point> points;
    points.reserve(places.size());
    for (const cv::Point2d place : places)
      points.emplace_back(place.x * lattice.width, (slice + place.y) * lattice.height);
    cv::polylines(strokes, points, false, label + 1, 3);
    labels = std::max(labels, label + 1);
  }
};

/// −ln of each colour's share in a label's strokes. A stroke forbids the other labels.
std::vector<float> costs_of(const Scribbled& input) {
  constexpr int bins = 8 * 8 * 8;
  const auto bin = [&](int node) {
    const cv::Vec3b colour = input.values(node);
    return colour[0] / 32 * 64 + colour[1] / 32 * 8 + colour[2] / 32;
  };
  const auto nodes = static_cast<int>(input.lattice.nodes());
  cv::Mat1d counts(input.labels, bins, 0.0);
  for (int node = 0; node < nodes; ++node) {
    if (input.strokes(node) > 0) ++counts(input.strokes(node) - 1, bin(node));
  }
  for (int label = 0; label < input.labels; ++label)
    counts.row(label) /= cv::sum(counts.row(label))[0];
  std::vector<float> costs;
  for (int node = 0; node < nodes; ++node) {
    for (int label = 0; label < input.labels; ++label) {
      const bool allowed = input.strokes(node) == 0 || input.strokes(node) == label + 1;
      costs.push_back(allowed ? static_cast<float>(-std::log(counts(label, bin(node)) + 1e-3))
                              : INFINITY);
    }
  }
  return costs;
}

/// Near 1 between like colours, and less for a diagonal, which is longer.
std::vector<float> weights_of(const Scribbled& input) {
  constexpr double contrast = 60;
  const PairwiseProblem shape{input.lattice};
  std::vector<float> weights(shape.edges());
  shape.for_each_edge(0, shape.edges(), [&](std::size_t edge, int from, int to) {
    const auto [x, y, z] = input.lattice.step(static_cast<int>(edge / shape.nodes()));
    const double difference = cv::norm(cv::Vec3d(input.values(from)) - cv::Vec3d(input.values(to)));
    weights[edge] =
        static_cast<float>(std::exp(-std::pow(difference / contrast, 2) / 2) / std::hypot(x, y, z));
  });
  return weights;
}

void write_problem(OutputFiles& files, const Path& stem, const Scribbled& input, Shape axes) {
  const auto named = [&](const char* ending) { return Path(stem).concat(ending); };
  Shape planes = axes;
  planes.insert(planes.begin(), input.lattice.directions());
  write_npy(files, named("-weights.npy"), planes, weights_of(input));
  axes.push_back(input.labels);
  write_npy(files, named("-costs.npy"), axes, costs_of(input));
}

void write_picture(OutputFiles& files, const Path& folder) {
  const cv::Size size(320, 200);
  Scribbled picture{
      {size.width, size.height, 1, 8}, samples::render_scene(size).left, cv::Mat1b::zeros(size)};
  picture.draw(0, {{0.05, 0.3},
                   {0.3, 0.08},
                   {0.93, 0.1},
                   {0.94, 0.7},
                   {0.62, 0.93},
                   {0.3, 0.9},
                   {0.22, 0.75},
                   {0.1, 0.57}});
  picture.draw(1, {{0.33, 0.52}, {0.29, 0.64}, {0.36, 0.76}, {0.42, 0.62}});
  picture.draw(2, {{0.2, 0.25}, {0.23, 0.35}, {0.18, 0.58}});
  picture.draw(3, {{0.51, 0.24}, {0.49, 0.45}, {0.53, 0.58}});
  picture.draw(4, {{0.63, 0.45}, {0.66, 0.6}, {0.76, 0.5}, {0.85, 0.46}, {0.84, 0.6}});
  write_image(files, folder / "picture.png", picture.values);
  write_image(files, folder / "picture-strokes.png", picture.strokes);
  write_problem(files, folder / "picture", picture, {200, 320});
}

/// A body with two organs, one inside the other, under heavy noise.
void write_scan(OutputFiles& files, const Path& folder) {
  constexpr int side = 64;
  constexpr int depth = 36;
  Scribbled scan{
      {side, side, depth, 6}, cv::Mat3b(depth * side, side), cv::Mat1b::zeros(depth * side, side)};
  cv::RNG random(1);
  std::vector<std::int32_t> truth;
  for (int node = 0; node < depth * side * side; ++node) {
    const cv::Vec3i place(node % side, node / side % side, node / side / side);
    const auto within = [&](const cv::Vec3d& centre, const cv::Vec3d& radii) {
      return cv::norm((cv::Vec3d(place) - centre).div(radii)) < 1 ? 1 : 0;
    };
    truth.push_back(within({32, 32, 18}, {28, 24, 30}) + within({36, 30, 18}, {17, 14, 15}) +
                    within({39, 29, 18}, {9, 8, 8}));
    scan.values(node) =
        cv::Vec3b::all(cv::saturate_cast<uchar>(50 + 50 * truth.back() + random.gaussian(25)));
  }
  constexpr int middle = depth / 2;
  scan.draw(0, {{0.05, 0.2}, {0.1, 0.05}, {0.9, 0.05}}, middle);
  scan.draw(1, {{0.2, 0.35}, {0.2, 0.65}, {0.6, 0.78}}, middle);
  scan.draw(2, {{0.45, 0.35}, {0.37, 0.47}, {0.5, 0.62}}, middle);
  scan.draw(3, {{0.56, 0.41}, {0.67, 0.43}, {0.6, 0.52}}, middle);
  write_problem(files, folder / "scan", scan, {depth, side, side});
  write_npy(files, folder / "scan-truth.npy", {depth, side, side}, truth);

  // Each tissue may touch only the next.
  std::vector<float> tissues;
  for (int from = 0; from < scan.labels; ++from) {
    for (int to = 0; to < scan.labels; ++to)
      tissues.push_back(from == to ? 0 : std::abs(from - to) == 1 ? 1 : INFINITY);
  }
  write_npy(files, folder / "tissues.npy", {4, 4}, tissues);
}

}  // namespace

int main(int count, char** words) try {
  const Path folder = count > 1 ? words[1] : ".";
  OutputFiles files;
  write_picture(files, folder);
  write_scan(files, folder);
  files.commit();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
