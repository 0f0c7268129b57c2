#include "bench/kinds.h"

#include "scene.h"

#include <bit>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace {

using namespace normprod;

/// What a seed charges for the other labels.
constexpr int seed_cost = 10'000;

samples::StereoScene scene_of(int width) {
  return samples::render_scene({width, width * 3 / 4}, 1);
}

cv::Mat1f grey_of(const cv::Mat3b& image) {
  cv::Mat grey;
  cv::cvtColor(image, grey, cv::COLOR_BGR2GRAY);
  return grey;
}

template <class T, class Cost>
OwnedModel model_of(cv::Size size, int labels, Smoothness smoothness, const Cost& cost) {
  Buffer<T> costs;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      for (int label = 0; label < labels; ++label)
        costs.push_back(static_cast<T>(cost(y, x, label)));
    }
  }
  return {{size.width, size.height}, labels, std::move(costs), smoothness};
}

/// Edge weights that fall from `flat` to `weakest` with the contrast (Boykov and Jolly, 2001).
template <class T>
OwnedModel following(const cv::Mat3f& image, double weakest, double flat, OwnedModel model) {
  const PairwiseProblem problem = model.problem();
  std::vector<double> squares(problem.edges());
  problem.for_each_edge(0, squares.size(), [&](std::size_t edge, int from, int to) {
    squares[edge] = cv::norm(image(from) - image(to), cv::NORM_L2SQR);
  });
  const double mean = cv::mean(squares)[0];
  auto& weights = model.edge_weights.emplace<Buffer<T>>();
  for (const double square : squares) {
    weights.push_back(
        cv::saturate_cast<T>(std::lerp(weakest, flat, std::exp(-square / (2 * mean)))));
  }
  return model;
}

/// Some colours of the picture.
std::vector<cv::Vec3f> palette_of(const cv::Mat3f& image, int colours) {
  cv::RNG random(1);
  std::vector<cv::Vec3f> palette(colours);
  for (cv::Vec3f& colour : palette)
    colour = image(random.uniform(0, image.rows), random.uniform(0, image.cols));
  return palette;
}

/// Each pixel's distance from each of those.
std::vector<cv::Mat1f> colour_distances(const cv::Mat3f& image, int colours) {
  std::vector<cv::Mat1f> distances;
  for (const cv::Vec3f& colour : palette_of(image, colours)) {
    cv::Mat1f& distance = distances.emplace_back(image.size());
    std::transform(image.begin(), image.end(), distance.begin(),
                   [&](const cv::Vec3f& own) { return cv::norm(own - colour); });
  }
  return distances;
}

OwnedModel colour_costs(const cv::Mat3f& image, int labels) {
  const std::vector<cv::Mat1f> distances = colour_distances(image, labels);
  return model_of<float>(image.size(), labels, {Penalty::potts},
                         [&](int y, int x, int label) { return distances[label](y, x) / 25; });
}

OwnedModel colours(int width, int labels, double flat, int neighbours = 4) {
  const cv::Mat3f image = scene_of(width).left;
  OwnedModel model = colour_costs(image, labels);
  model.lattice.neighbours = neighbours;
  return following<float>(image, flat / 20, flat, std::move(model));
}

cv::Mat3f noisy_scene(int width) {
  const cv::Mat3f image = scene_of(width).left;
  cv::Mat3f noise(image.size());
  cv::RNG(4).fill(noise, cv::RNG::NORMAL, 0, 20);
  return image + noise;
}

/// A noisy picture in the colours of a palette, where neighbours pay `price(palette, from, to)`.
template <class Price>
OwnedModel under_matrix(int width, int labels, const Price& price) {
  const cv::Mat3f image = noisy_scene(width);
  OwnedModel model = colour_costs(image, labels);
  const std::vector<cv::Vec3f> palette = palette_of(image, labels);
  for (int pair = 0; pair < labels * labels; ++pair)
    model.label_costs.push_back(static_cast<float>(price(palette, pair / labels, pair % labels)));
  return following<float>(image, 0.4, 1.6, std::move(model));
}

double colour_metric(const std::vector<cv::Vec3f>& palette, int from, int to) {
  return std::min(cv::norm(palette[from] - palette[to]), 120.0) / 25;
}

/// A step up is cheap, a step down dearer, and a skip dearer than the steps that it saves.
double layer_order(const std::vector<cv::Vec3f>& /*palette*/, int from, int to) {
  return to >= from ? std::min((to - from) * (to - from), 4) : from - to == 1 ? 2 : 6;
}

OwnedModel scribbles(int width, int labels) {
  const cv::Mat3f image = scene_of(width).left;
  const auto cost = [&](int y, int x, int label) {
    const double place = (x + width / (5.0 * labels) * std::sin(9.0 * y / width)) * labels / width;
    const bool on_stroke = std::abs(place - std::floor(place) - 0.5) < 2.5 * labels / width &&
                           y > 15 && y < image.rows - 15;
    return on_stroke && static_cast<int>(place) != label ? seed_cost : 0;
  };
  return following<std::uint8_t>(
      image, 1, 100, model_of<std::uint16_t>(image.size(), labels, {Penalty::potts}, cost));
}

/// A network's scores for 21 classes: blurred, and with errors both broad and fine.
OwnedModel class_scores(int width, double flat) {
  const cv::Mat3f image = scene_of(width).left;
  cv::RNG random(2);
  std::vector<cv::Mat1f> logits = colour_distances(image, 21);
  cv::Mat1f total(image.size(), 0.0F);
  for (cv::Mat1f& logit : logits) {
    cv::Mat1f fine(image.size());
    cv::Mat1f broad;
    random.fill(fine, cv::RNG::NORMAL, 0, 1);
    cv::GaussianBlur(fine, broad, {}, 12);
    cv::GaussianBlur(logit, logit, {}, 4);
    logit = fine + 60 * broad - logit / 30;
    cv::exp(logit, fine);
    total += fine;
  }
  return following<float>(
      image, flat / 5, flat,
      model_of<float>(image.size(), 21, {Penalty::potts}, [&](int y, int x, int label) {
        return std::log(total(y, x)) - logits[label](y, x);
      }));
}

/// `data(distance)` from a picture with slight noise and this share of impulses.
template <class Data>
OwnedModel restoration(int width, int levels, double impulses, Smoothness smoothness,
                       const Data& data) {
  cv::Mat1f seen = grey_of(scene_of(width).left) * (levels / 256.0);
  cv::RNG random(3);
  for (float& value : seen) {
    value =
        std::round(random.uniform(0.0, 1.0) < impulses ? random(levels)
                                                       : value + random.gaussian(levels / 50.0));
  }
  return model_of<std::uint16_t>(seen.size(), levels, smoothness, [&](int y, int x, int label) {
    return data(std::abs(seen(y, x) - label));
  });
}

OwnedModel inpainting(int width) {
  OwnedModel model =
      restoration(width, 64, 0, {Penalty::quadratic, 5, 50}, [](double d) { return d * d; });
  auto& costs = std::get<Buffer<std::uint16_t>>(model.costs);
  for (std::size_t y = model.lattice.height / 4; y < 3U * model.lattice.height / 4; ++y) {
    std::fill_n(&costs[(y * width + width / 4) * 64], width / 2 * 64, 0);
  }
  return model;
}

OwnedModel census_stereo(int width) {
  const samples::StereoScene scene = scene_of(width);
  const auto census = [](const cv::Mat1f& grey) {
    cv::Mat1i bits(grey.size(), 0);
    for (int y = 2; y + 2 < grey.rows; ++y) {
      for (int x = 2; x + 2 < grey.cols; ++x) {
        for (int k = 0; k < 25; ++k)
          bits(y, x) |= (grey(y + k / 5 - 2, x + k % 5 - 2) < grey(y, x)) << k;
      }
    }
    return bits;
  };
  const cv::Mat1i left = census(grey_of(scene.left));
  const cv::Mat1i right = census(grey_of(scene.right));
  const auto cost = [&](int y, int x, int disparity) {
    return std::popcount(static_cast<unsigned>(left(y, x) ^ right(y, std::max(x - disparity, 0))));
  };
  return following<std::uint8_t>(
      scene.left, 2, 6, model_of<std::uint8_t>(left.size(), 128, {Penalty::linear, 1, 6}, cost));
}

}  // namespace

PairwiseProblem OwnedModel::problem() const {
  PairwiseProblem view{lattice, labels, costs, smoothness, edge_weights, std::span(label_costs)};
  if (!ends.empty()) view.graph = EdgeList{static_cast<int>(lattice.nodes()), ends};
  return view;
}

OwnedModel scan(int side, int tissues) {
  cv::Mat1f grey = grey_of(scene_of(side * 4 / 3 + 2).left);
  cv::GaussianBlur(grey, grey, {}, 1);
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(grey, mean, deviation);
  cv::RNG random(5);
  cv::Mat3f seen(side * side, side, cv::Vec3f());
  OwnedModel model =
      model_of<float>(seen.size(), tissues, {Penalty::potts}, [&](int row, int x, int label) {
        if (label == 0) {
          const auto [z, y] = std::div(row, side);
          const double field = (grey(y, x) + grey(z, y) + grey(x, z) - 3 * mean[0]) / deviation[0];
          seen(row, x)[0] = static_cast<float>(std::floor(tissues / (1 + std::exp(-field))) +
                                               random.gaussian(0.7));
        }
        return std::pow(seen(row, x)[0] - static_cast<float>(label), 2);
      });
  model.lattice = {side, side, side, 6};
  return following<float>(seen, 0.2, 1, std::move(model));
}

OwnedModel point_cloud(int width) {
  const cv::Mat3f image = noisy_scene(width);
  cv::RNG random(6);
  cv::Mat1i names(image.size(), -1);
  std::vector<cv::Vec3f> colours;
  std::vector<EdgeList::Ends> ends;
  Buffer<float> weights;
  for (int pixel = 0; pixel < image.size().area(); ++pixel) {
    if (random(2) == 0) continue;
    const cv::Point place(pixel % width, pixel / width);
    names(place) = static_cast<int>(colours.size());
    colours.push_back(image(place));
    for (int k = 0; k < 12; ++k) {
      const cv::Point step(k % 5 - 2, k / 5 - 2);
      if (!cv::Rect({}, image.size()).contains(place + step) || names(place + step) < 0 ||
          cv::norm(step) > random.uniform(1.5, 2.7))
        continue;
      ends.push_back({names(place + step), names(place)});
      weights.push_back(static_cast<float>(2 * std::exp(-cv::norm(step) / 3)));
    }
  }
  OwnedModel model = colour_costs(cv::Mat3f(colours), 12);
  model.ends = std::move(ends);
  model.edge_weights = std::move(weights);
  return model;
}

std::vector<Kind> shape_kinds() {
  return {
      {"eight_neighbours_8", 440, [](int width) { return colours(width, 8, 4, 8); }},
      // A cube grows with the square of the width, as a picture does.
      {"volume_2", 940, [](int width) { return scan(cvRound(std::cbrt(width * width)), 2); }},
      {"volume_4", 940, [](int width) { return scan(cvRound(std::cbrt(width * width)), 4); }},
      {"point_cloud_12", 520, point_cloud},
      {"metric_matrix_24", 340, [](int width) { return under_matrix(width, 24, colour_metric); }},
      {"ordered_matrix_8", 440, [](int width) { return under_matrix(width, 8, layer_order); }},
  };
}

std::vector<Kind> grid_kinds() {
  return {
      {"binary", 640, [](int width) { return colours(width, 2, 50); }},
      {"scribbles_2", 640, [](int width) { return scribbles(width, 2); }},
      {"scribbles_5", 280, [](int width) { return scribbles(width, 5); }},
      {"colours_8", 440, [](int width) { return colours(width, 8, 8); }},
      {"scores_21", 280, [](int width) { return class_scores(width, 4); }},
      {"scores_21_strong", 280, [](int width) { return class_scores(width, 60); }},
      {"tv_l1_256", 180,
       [](int width) {
         return restoration(width, 256, 0.2, {Penalty::linear, 7}, [](double d) { return 10 * d; });
       }},
      {"robust_quadratic_128", 180,
       [](int width) {
         return restoration(width, 128, 0.2, {Penalty::quadratic},
                            [](double d) { return 20 * std::min(d, 30.0); });
       }},
      {"inpainting_64", 150, inpainting},
      {"census_128", 230, census_stereo},
  };
}
