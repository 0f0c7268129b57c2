#include <normprod/model/factor_graph.h>

#include <array>

namespace normprod {

FactorGraph to_factor_graph(const GridProblem& grid) {
  validate(grid);
  const int labels = grid.labels;
  FactorGraph model(std::vector<int>(grid.pixels(), labels));
  const int pixels = model.variable_count();

  std::vector<double> table(labels);
  for (int pixel = 0; pixel < pixels; ++pixel) {
    for (int state = 0; state < labels; ++state) {
      table[state] = number_at(grid.costs, static_cast<std::size_t>(pixel) * labels + state);
    }
    model.add_factor(std::array{pixel}, table);
  }

  const auto add_edge = [&](int from, int to, int edge) {
    const double weight = grid.edge_weight(edge);
    table.clear();
    for (int a = grid.offset(from); a < grid.offset(from) + labels; ++a) {
      for (int b = grid.offset(to); b < grid.offset(to) + labels; ++b) {
        table.push_back(weight * grid.smoothness.cost(a - b));
      }
    }
    model.add_factor(std::array{from, to}, table);
  };
  for (int pixel = 0; pixel < pixels; ++pixel) {
    if ((pixel + 1) % grid.width != 0) add_edge(pixel, pixel + 1, pixel);
    if (pixel + grid.width < pixels) add_edge(pixel, pixel + grid.width, pixels + pixel);
  }
  return model;
}

}  // namespace normprod
