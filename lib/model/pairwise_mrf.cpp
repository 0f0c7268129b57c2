#include <normprod/model/pairwise_mrf.h>

#include <normprod/core/chunks.h>
#include <normprod/core/require.h>

namespace normprod {

PairCosts::PairCosts(const PairwiseProblem& model)
    : origin_(model.has_matrix() ? 0 : model.labels - 1),
      row_step_(model.has_matrix() ? model.labels : -1) {
  const double weight = model.smoothness.weight;
  for (std::size_t pair = 0; pair < count_of(model.label_costs); ++pair)
    table_.push_back(weight == 0 ? 0 : weight * number_at(model.label_costs, pair));
  for (int jump = -origin_; !model.has_matrix() && jump <= origin_; ++jump)
    table_.push_back(model.smoothness.cost(jump));
}

double energy(const PairwiseProblem& model, std::span<const std::int32_t> labeling) {
  require(labeling.size() == model.nodes(), "a labeling must have one label for each node");
  const auto of_nodes = [&](auto costs) {
    return sum_chunks<long double>(model.nodes(), [&](std::size_t first, std::size_t end) {
      double sum = 0;
      for (std::size_t node = first; node < end; ++node) {
        const int label = labeling[node];
        if (label < 0 || label >= model.labels)
          require(false, "node {} has no label {}", node, label);
        sum += costs[node * model.labels + label];
      }
      return sum;
    });
  };
  const long double data = std::visit(of_nodes, model.costs);

  const PairCosts pairs(model);
  const auto of_edges = [&](auto weights) {
    return sum_chunks<long double>(model.edges(), [&](std::size_t first, std::size_t end) {
      double sum = 0;
      model.for_each_edge(first, end, [&](std::size_t edge, int from, int to) {
        sum += pairs(labeling[from], labeling[to], weights.empty() ? 1 : weights[edge]);
      });
      return sum;
    });
  };
  return static_cast<double>(data + std::visit(of_edges, model.edge_weights));
}

}  // namespace normprod
