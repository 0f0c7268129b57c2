#include "bench/grid_kinds.h"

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
GridMrf model_of(cv::Size size, int labels, Smoothness smoothness, const Cost& cost) {
  Buffer<T> costs;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      for (int label = 0; label < labels; ++label)
        costs.push_back(static_cast<T>(cost(y, x, label)));
    }
  }
  return {size.width, size.height, labels, std::move(costs), smoothness};
}

/// Edge weights that fall from `flat` to `weakest` with the contrast (Boykov and Jolly, 2001).
template <class T>
GridMrf following(const cv::Mat3f& image, double weakest, double flat, GridMrf model) {
  std::vector<double> squares;
  for (const cv::Point step : {cv::Point(1, 0), cv::Point(0, 1)}) {
    for (int y = 0; y < image.rows; ++y) {
      for (int x = 0; x < image.cols; ++x) {
        const cv::Vec3f other =
            image(std::min(y + step.y, image.rows - 1), std::min(x + step.x, image.cols - 1));
        squares.push_back(cv::norm(image(y, x) - other, cv::NORM_L2SQR));
      }
    }
  }
  const double mean = cv::mean(squares)[0];
  auto& weights = model.edge_weights.emplace<Buffer<T>>();
  for (const double square : squares) {
    weights.push_back(
        cv::saturate_cast<T>(std::lerp(weakest, flat, std::exp(-square / (2 * mean)))));
  }
  return model;
}

/// Each pixel's distance from each of some colours of the picture.
std::vector<cv::Mat1f> colour_distances(const cv::Mat3f& image, int colours) {
  cv::RNG random(1);
  std::vector<cv::Mat1f> distances;
  for (int k = 0; k < colours; ++k) {
    const cv::Vec3f colour = image(random.uniform(0, image.rows), random.uniform(0, image.cols));
    cv::Mat1f& distance = distances.emplace_back(image.size());
    std::transform(image.begin(), image.end(), distance.begin(),
                   [&](const cv::Vec3f& own) { return cv::norm(own - colour); });
  }
  return distances;
}

GridMrf colours(int width, int labels, double flat) {
  const cv::Mat3f image = scene_of(width).left;
  const std::vector<cv::Mat1f> distances = colour_distances(image, labels);
  return following<float>(
      image, flat / 20, flat,
      model_of<float>(image.size(), labels, {Penalty::potts},
                      [&](int y, int x, int label) { return distances[label](y, x) / 25; }));
}

GridMrf scribbles(int width, int labels) {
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
GridMrf class_scores(int width, double flat) {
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
GridMrf restoration(int width, int levels, double impulses, Smoothness smoothness,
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

GridMrf inpainting(int width) {
  GridMrf model =
      restoration(width, 64, 0, {Penalty::quadratic, 5, 50}, [](double d) { return d * d; });
  auto& costs = std::get<Buffer<std::uint16_t>>(model.costs);
  for (std::size_t y = model.height / 4; y < 3U * model.height / 4; ++y) {
    std::fill_n(&costs[(y * width + width / 4) * 64], width / 2 * 64, 0);
  }
  return model;
}

GridMrf census_stereo(int width) {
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

std::vector<GridKind> grid_kinds() {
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
