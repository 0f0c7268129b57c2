#include "stereo/learned/networks.h"

#include "network/network.h"
#include "stereo/learned/fusion.h"
#include "stereo/learned/node_inputs.h"
#include "stereo/learned/pixel_inputs.h"
#include "stereo/learned/rough_match.h"
#include "stereo/rows.h"

#include <normprod/core/trim_heap.h>

#include <opencv2/imgproc.hpp>

#include <cmath>

namespace normprod::stereo {
namespace {

using network::FeatureMap;

/// Past these the nodes are matched at half the size, which keeps the time linear in the pixels.
constexpr int most_labels = 256;
constexpr int widest = 4096;
/// In rows.
constexpr int node_overlap = 48;
constexpr int pixel_overlap = 16;
/// Larger views show thin things better, and smaller ones blank parts. Height adds no labels.
const std::array<cv::Point2d, StereoOptions::max_sizes> zooms{
    {{1, 1}, {1.25, 1.4}, {1, 2}, {0.7, 0.7}}};

const network::Network& node_network() {
  static constexpr char file[] =
#include "nodes.bin.inc"
      ;
  static const network::Network loaded({file, sizeof file - 1});
  return loaded;
}

const network::Network& pixel_network() {
  static constexpr char file[] =
#include "pixels.bin.inc"
      ;
  static const network::Network loaded({file, sizeof file - 1});
  return loaded;
}

/// A band of rows, widened to what the networks can take.
struct Band {
  cv::Range area;
  cv::Range core;
};

std::vector<Band> bands_of(cv::Size size, int overlap, std::size_t bytes_per_pixel,
                           MemoryBudget budget) {
  constexpr int unit = Strip::side_multiple;
  const auto bytes = [&](cv::Size area) {
    return bytes_per_pixel * area.width * std::min(area.height + 2 * unit, size.height);
  };
  std::vector<Band> bands;
  for (const auto& [core, area] : budget.bands(size, overlap, bytes)) {
    bands.push_back({{area.y / unit * unit, static_cast<int>(cv::alignSize(area.br().y, unit))},
                     {core.y, core.br().y}});
  }
  return bands;
}

std::vector<Band> node_bands(cv::Size size, int labels, MemoryBudget budget) {
  return bands_of(size, node_overlap, 40 + 5 * labels / 2, budget);
}

std::vector<Band> pixel_bands(cv::Size size, MemoryBudget budget) {
  return bands_of(size, pixel_overlap, 140, budget);
}

/// Sum-product on the model that the node network predicts, whose numbers are those of
/// training/stereo/node_network.py. Labels past the first `labels` are left out.
Buffer<float> node_beliefs(std::vector<FeatureMap> outputs, int labels, double weight) {
  const FeatureMap& edges = outputs[0];
  const FeatureMap& cells = outputs[1];
  const cv::Size nodes = cells.size();
  const std::size_t count = nodes.area();
  const float epsilon = 1 / (2 * cells.unit());
  Buffer<std::uint16_t> costs(count * labels);
  Buffer<float> weights(2 * count);
  for_rows(nodes.height, [&](int y) {
    const std::size_t first = static_cast<std::size_t>(y) * nodes.width;
    for (int label = 0; label < labels; label += cell_labels) {
      const std::int16_t* in = cells.at(y, 0, label / cell_labels);
      std::uint16_t* out = &costs[first * labels + label];
      const int kept = std::min(cell_labels, labels - label);
      for (int x = 0, step = cells.channels(); x < nodes.width; ++x, in += step, out += labels) {
        for (int k = 0; k < kept; ++k) out[k] = static_cast<std::uint16_t>(in[k] - INT16_MIN);
      }
    }
    for (int x = 0; x < nodes.width; ++x) {
      for (const int way : {0, 1}) {
        weights[way * count + first + x] = 4 * epsilon / (1 + std::exp(1 - edges.value(y, x, way)));
      }
    }
  });
  outputs.clear();
  return sweep_once(GridMrf{nodes.width,
                            nodes.height,
                            labels,
                            std::move(costs),
                            {.weight = weight, .truncation = 6},
                            std::move(weights)},
                    epsilon);
}

/// Empty if it was stopped.
Buffer<Modes> match_nodes(const Strip& whole, DisparityRange range, const Plan& plan,
                          const Progress& progress) {
  const std::size_t width = whole.nodes().width;
  Buffer<Modes> modes(whole.nodes().area());
  for (const auto& [area, core] : node_bands(whole.size(), whole.range.count(), plan.budget)) {
    if (area.size() < whole.size().height) trim_heap();
    const Strip strip = whole.rows(area);
    const cv::Range rows(area.start / node_side, area.end / node_side);
    const auto inputs = [&] {
      const NodeCosts costs = pool_costs(strip);
      return node_inputs(strip, costs, match_roughly(strip, costs, plan.weight));
    };
    const double height = whole.size().height;
    std::vector<FeatureMap> outputs =
        node_network().run(inputs(), progress.part(core.start / height, core.end / height));
    if (outputs.empty()) return {};
    const Buffer<Modes> found =
        modes_of(node_beliefs(std::move(outputs), range.count(), plan.weight), range);
    std::copy(found.begin() + (core.start / node_side - rows.start) * width,
              found.begin() + (core.end / node_side - rows.start) * width,
              &modes[core.start / node_side * width]);
  }
  return modes;
}

std::optional<Forecast> match_pixels(const Strip& whole, cv::Size size,
                                     const Buffer<Modes>& all_modes, MemoryBudget budget,
                                     const Progress& progress) {
  Forecast forecast(size);
  for (const auto& [area, core] : pixel_bands(whole.size(), budget)) {
    if (area.size() < whole.size().height) trim_heap();
    const Strip strip = whole.rows(area);
    const Modes* first =
        &all_modes[static_cast<std::size_t>(area.start / node_side) * strip.nodes().width];
    const Buffer<Modes> modes(first, first + strip.nodes().area());
    const Buffer<Candidates> candidates = candidates_of(modes, strip.nodes());
    const double height = whole.size().height;
    const std::vector<FeatureMap> outputs =
        pixel_network().run(pixel_inputs(strip, modes, candidates),
                            progress.part(core.start / height, core.end / height));
    if (outputs.empty()) return std::nullopt;
    forecast.read(outputs[0], candidates, area.start, core & cv::Range(0, size.height));
  }
  return forecast;
}

/// The nodes are matched at a size that suits their range, and the pixels at each size from there
/// up.
std::optional<Forecast> match_views(const Pyramid& left, const Pyramid& right, DisparityRange range,
                                    const Plan& plan, const Progress& progress) {
  const cv::Size size = left.at(1).size();
  const auto strip_at = [&](int stride) {
    return Strip::of(left.from(stride), right.from(stride), strided(range, stride));
  };
  int stride = 1;
  while (strided(range, stride).count() > most_labels || strided(size, stride).width > widest)
    stride *= 2;
  Strip strip = strip_at(stride);
  // The room that is kept for the forecast is still free.
  Plan roomier = plan;
  roomier.budget.fixed_bytes -=
      std::min(plan.budget.fixed_bytes, Forecast::bytes_per_pixel * size.area());
  Buffer<Modes> modes = match_nodes(strip, strided(range, stride), roomier, progress.part(0, 0.6));
  if (modes.empty()) return std::nullopt;
  while (true) {
    const double share = 0.4 / (stride * stride);
    std::optional<Forecast> forecast =
        match_pixels(strip, strided(size, stride), modes, plan.budget,
                     progress.part(0.6 + share / 4, 0.6 + share));
    if (!forecast || stride == 1) return forecast;
    strip = strip_at(stride /= 2);
    modes = forecast->doubled(strip.nodes());
  }
}

Pyramid resized(const Pyramid& view, cv::Size size) {
  if (size == view.at(1).size()) return view;
  const int method = size.width < view.at(1).size().width ? cv::INTER_LINEAR : cv::INTER_CUBIC;
  return view.changed(
      size, [=](const cv::Mat& from, cv::Mat& to) { cv::resize(from, to, size, 0, 0, method); });
}

}  // namespace

void check_room_for_networks(cv::Size size, MemoryBudget budget) { pixel_bands(size, budget); }

int hasty_stride(cv::Size size, DisparityRange range, int stride) {
  constexpr double most_costs = 10e6;
  while (1.0 * strided(size, stride).area() * (strided(range, stride).count() + 64) > most_costs)
    stride *= 2;
  return stride;
}

std::optional<Forecast> run_networks(const Pyramid& left, const Pyramid& right, const Plan& plan,
                                     const Progress& progress) {
  const cv::Size size = left.at(1).size();
  std::vector<Forecast> forecasts;
  for (int k = 0; k < plan.sizes; ++k) {
    const cv::Size zoomed(cvCeil(size.width * zooms[k].x), cvCeil(size.height * zooms[k].y));
    std::optional<Forecast> forecast =
        match_views(resized(left, zoomed), resized(right, zoomed),
                    strided(plan.range, 1.0 * size.width / zoomed.width), plan,
                    progress.part(1.0 * k / plan.sizes, (k + 1.0) / plan.sizes));
    if (!forecast) break;
    forecasts.push_back(resized(*forecast, size));
  }
  return forecasts.empty() ? std::nullopt : std::optional(fused(forecasts));
}

}  // namespace normprod::stereo
