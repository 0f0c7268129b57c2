#include "denoise/learned/field.h"

#include <algorithm>

namespace normprod::denoising {

Field::Field(cv::Size picture, std::size_t planes)
    : size(picture),
      precisions(picture.area()),
      edge_weights(weights_of(planes - 1) + 1),
      steps(planes) {
  for (Buffer<float>& edges : edge_weights) edges.resize(2 * precisions.size());
  for (Buffer<float>& edges : steps) edges.resize(2 * precisions.size());
}

Field Field::at_rest(cv::Size picture, std::size_t planes) {
  Field field(picture, planes);
  std::ranges::fill(field.precisions, 1);
  for (Buffer<float>& edges : field.edge_weights) std::ranges::fill(edges, 0);
  for (Buffer<float>& edges : field.steps) std::ranges::fill(edges, 0);
  field.deviation = constant_plane(picture, 0);
  return field;
}

GaussianProblem Field::problem(std::size_t plane) const {
  return {size.width, size.height, precisions, {}, edge_weights[weights_of(plane)], steps[plane]};
}

void Field::merge(const Field& other, float share) {
  const std::size_t width = size.width;
  const auto mix = [&](Buffer<float>& own, const Buffer<float>& theirs, std::size_t row) {
    for (std::size_t k = row * width; k < (row + 1) * width; ++k)
      own[k] += share * (theirs[k] - own[k]);
  };
  tbb::parallel_for(0, 2 * size.height, [&](std::size_t row) {
    if (row % 2 == 0) mix(precisions, other.precisions, row / 2);
    for (std::size_t k = 0; k < edge_weights.size(); ++k)
      mix(edge_weights[k], other.edge_weights[k], row);
    for (std::size_t plane = 0; plane < steps.size(); ++plane) {
      const Buffer<float>& weights = edge_weights[weights_of(plane)];
      const Buffer<float>& their_weights = other.edge_weights[weights_of(plane)];
      for (std::size_t k = row * width; k < (row + 1) * width; ++k) {
        const float theirs = share * their_weights[k] / (weights[k] + 1e-30F);
        steps[plane][k] += theirs * (other.steps[plane][k] - steps[plane][k]);
      }
    }
  });
}

void Field::expect_also(const Planes& change) {
  tbb::parallel_for(0, size.height, [&](int y) {
    for (std::size_t plane = 0; plane < steps.size(); ++plane) {
      const float* row = change[plane][y];
      const float* below = change[plane][std::min(y + 1, size.height - 1)];
      float* right = &steps[plane][static_cast<std::size_t>(y) * size.width];
      float* down = right + precisions.size();
      for (int x = 0; x + 1 < size.width; ++x) right[x] += row[x + 1] - row[x];
      for (int x = 0; x < size.width; ++x) down[x] += below[x] - row[x];
    }
  });
}

}  // namespace normprod::denoising
