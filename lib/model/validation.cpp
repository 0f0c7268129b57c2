#include <normprod/model/pairwise_mrf.h>

#include <fmt/core.h>
#include <normprod/core/chunks.h>
#include <normprod/core/errors.h>
#include <normprod/core/require.h>

#include <string>

namespace normprod {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The first index below `count` that is `suspect` and then `faulty`, or `count`. The first test is
/// vectorised.
template <class Suspect, class Faulty>
std::size_t first_fault(std::size_t count, Suspect suspect, Faulty faulty) {
  return std::ranges::min(map_chunks(count, [&](std::size_t first, std::size_t end) {
    int suspects = 0;
    for (std::size_t index = first; index < end; ++index) suspects += suspect(index) ? 1 : 0;
    for (std::size_t index = first; suspects > 0 && index < end; ++index) {
      if (suspect(index) && faulty(index)) return index;
    }
    return count;
  }));
}

template <class Faulty>
std::size_t first_fault(std::size_t count, Faulty faulty) {
  return first_fault(count, faulty, [](std::size_t) { return true; });
}

template <class T>
constexpr T largest = std::min<double>(GridMrf::max_magnitude, std::numeric_limits<T>::max());

std::string place(const PairwiseProblem& model, std::size_t node) {
  const auto* lattice = std::get_if<Lattice>(&model.graph);
  if (lattice == nullptr) return fmt::format("node {}", node);
  const std::size_t line = node / lattice->width;
  std::string within =
      fmt::format("row {}, column {}", line % lattice->height, node % lattice->width);
  if (lattice->neighbours != 6) return within;
  return fmt::format("slice {}, {}", line / lattice->height, within);
}

std::string objection(double cost, std::string_view forbidden) {
  return fmt::format("{}; costs must be numbers within ±{}, or infinity to forbid a {}",
                     std::isnan(cost) ? "NaN" : fmt::format("{}", cost), GridMrf::max_magnitude,
                     forbidden);
}

void validate_graph(const Lattice& lattice) {
  require(lattice.width > 0 && lattice.height > 0 && lattice.depth > 0,
          "a lattice needs at least one node");
  require(lattice.neighbours == 6 ||
              (lattice.depth == 1 && (lattice.neighbours == 4 || lattice.neighbours == 8)),
          "an image has 4 or 8 neighbours, and a volume 6");
  require(1.0 * lattice.width * lattice.height * lattice.depth <= PairwiseProblem::max_nodes,
          "a model takes at most {} nodes", PairwiseProblem::max_nodes);
}

void validate_graph(const EdgeList& list) {
  require(list.node_count > 0 && list.nodes() <= PairwiseProblem::max_nodes,
          "a model takes 1 to {} nodes", PairwiseProblem::max_nodes);
  const auto missing = [&](int node) { return node < 0 || node >= list.node_count; };
  const std::size_t edge = first_fault(list.edges(), [&](std::size_t at) {
    const auto [from, to] = list.ends[at];
    return missing(from) || missing(to) || from == to;
  });
  if (edge == list.edges()) return;
  const auto [from, to] = list.ends[edge];
  if (from == to && !missing(from))
    throw InvalidInput("edges", fmt::format("edge {} joins node {} to itself", edge, from));
  throw InvalidInput("edges", fmt::format("edge {} names node {}, but the nodes are 0 to {}", edge,
                                          missing(from) ? from : to, list.node_count - 1));
}

template <class T>
void validate_costs(const PairwiseProblem& model, std::span<const T> costs) {
  const auto forbids = [](T cost) { return cost == infinity; };
  const std::size_t labels = model.labels;
  const std::size_t fault = first_fault(
      costs.size(), [=](std::size_t at) { return !(std::abs(costs[at]) <= largest<T>); },
      [&](std::size_t at) {
        return !forbids(costs[at]) ||
               (at % labels == 0 && std::ranges::all_of(costs.subspan(at, labels), forbids));
      });
  if (fault == costs.size()) return;
  const std::string where = place(model, fault / labels);
  throw InvalidInput(
      "costs", forbids(costs[fault])
                   ? fmt::format("every cost at {} is infinite, so the model is infeasible", where)
                   : fmt::format("a cost at {} is {}", where, objection(costs[fault], "label")));
}

template <class T>
void validate_edge_weights(const PairwiseProblem& model, std::span<const T> weights) {
  const auto used = [&](std::size_t edge) {
    bool found = false;
    model.for_each_edge(edge, edge + 1, [&](std::size_t, int, int) { found = true; });
    return found;
  };
  const std::size_t edge = first_fault(
      weights.size(),
      [=](std::size_t at) { return std::clamp<T>(weights[at], 0, largest<T>) != weights[at]; },
      used);
  if (edge == weights.size()) return;
  const std::string which =
      std::holds_alternative<EdgeList>(model.graph)
          ? fmt::format("the weight of edge {}", edge)
          : fmt::format("the edge weight in plane {} at {}", edge / model.nodes(),
                        place(model, edge % model.nodes()));
  throw InvalidInput(
      "edge-weights",
      fmt::format("{} is {}; weights must be finite and not negative", which, weights[edge]));
}

template <class T>
void validate_label_costs(const PairwiseProblem& model, std::span<const T> costs) {
  const std::size_t pair = first_fault(costs.size(), [&](std::size_t at) {
    return !(std::abs(costs[at]) <= largest<T>)&&costs[at] != infinity;
  });
  if (pair == costs.size()) return;
  throw InvalidInput("label-costs",
                     fmt::format("the label cost at row {}, column {} is {}", pair / model.labels,
                                 pair % model.labels, objection(costs[pair], "pair")));
}

/// Whole numbers are always fit.
template <class Check>
void if_floating(const NumbersView& numbers, const Check& check) {
  std::visit(
      [&]<class T>(std::span<const T> all) {
        if constexpr (std::is_floating_point_v<T>) check(all);
      },
      numbers);
}

}  // namespace

void validate(const PairwiseProblem& model) {
  std::visit([](const auto& graph) { validate_graph(graph); }, model.graph);
  const int most = model.has_matrix() ? PairwiseProblem::max_matrix_labels : GridMrf::max_labels;
  require(model.labels > 0 && model.labels <= most, "this model takes 1 to {} labels, not {}", most,
          model.labels);
  require(model.edges() <= PairwiseProblem::max_edges, "a model takes at most {} edges",
          PairwiseProblem::max_edges);
  require(count_of(model.costs) == model.nodes() * model.labels,
          "the costs' size must be nodes × labels");
  require(count_of(model.edge_weights) == 0 || count_of(model.edge_weights) == model.edges(),
          "there must be one edge weight for each edge");
  require(!model.has_matrix() ||
              count_of(model.label_costs) == static_cast<std::size_t>(model.labels) * model.labels,
          "the label costs' size must be labels × labels");
  require(model.smoothness.weight >= 0 && model.smoothness.weight <= GridMrf::max_magnitude,
          "the smoothness weight must be finite and not negative");
  require(model.smoothness.truncation >= 0, "the truncation must not be negative");

  if_floating(model.costs, [&](auto costs) { validate_costs(model, costs); });
  if_floating(model.edge_weights, [&](auto weights) { validate_edge_weights(model, weights); });
  if_floating(model.label_costs, [&](auto costs) { validate_label_costs(model, costs); });
}

}  // namespace normprod
