#pragma once

#include <normprod/model/grid_mrf.h>

#include <random>

namespace normprod::testing {

struct GridRecipe {
  int width = 1;
  int height = 1;
  int labels = 2;
  /// Offsets are drawn from ±this.
  int max_offset = 0;
  double cost_scale = 4;
  double weight_scale = 1;
  double forbidden_share = 0;
};

/// Real costs and edge weights, and any penalty and truncation.
inline GridMrf random_grid(const GridRecipe& recipe, std::mt19937& random) {
  const auto uniform = [&] { return std::uniform_real_distribution()(random); };
  GridMrf model{.width = recipe.width, .height = recipe.height, .labels = recipe.labels};
  model.smoothness.penalty = static_cast<Penalty>(random() % 3);
  model.smoothness.weight = recipe.weight_scale * (0.2 + uniform());
  if (random() % 4 != 0) model.smoothness.truncation = 0.5 + recipe.labels * uniform();

  Buffer<double> costs(model.pixels() * model.labels);
  for (std::size_t pixel = 0; pixel < model.pixels(); ++pixel) {
    const std::size_t allowed = random() % model.labels;
    for (std::size_t label = 0; label < static_cast<std::size_t>(model.labels); ++label) {
      const bool forbidden = label != allowed && uniform() < recipe.forbidden_share;
      costs[pixel * model.labels + label] = forbidden ? std::numeric_limits<double>::infinity()
                                                      : recipe.cost_scale * (uniform() - 0.3);
    }
  }
  model.costs = std::move(costs);

  Buffer<double> weights(2 * model.pixels());
  for (double& weight : weights) weight = random() % 8 == 0 ? 0 : 2 * uniform();
  model.edge_weights = std::move(weights);

  if (recipe.max_offset > 0) {
    std::uniform_int_distribution offset(-recipe.max_offset, recipe.max_offset);
    for (std::size_t pixel = 0; pixel < model.pixels(); ++pixel)
      model.offsets.push_back(offset(random));
  }
  return model;
}

}  // namespace normprod::testing
