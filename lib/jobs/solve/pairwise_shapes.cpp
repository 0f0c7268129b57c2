#include "solve/pairwise_shapes.h"

#include <fmt/format.h>
#include <normprod/core/chunks.h>
#include <normprod/core/errors.h>
#include <normprod/core/require.h>

#include <cmath>

namespace normprod::jobs {
namespace {

std::string words_for(const Shape& shape) {
  return shape.empty() ? "one number" : fmt::format("{}", fmt::join(shape, " × "));
}

Shape without_ones(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

/// Axes of length 1 do not count.
void check_shape(const char* input, std::string_view whose, const std::optional<Shape>& given,
                 const Shape& wanted, std::string_view to_match) {
  if (!given || without_ones(*given) == without_ones(wanted)) return;
  throw InvalidInput(input, fmt::format("{} size must be {} to match the {}, not {}", whose,
                                        words_for(wanted), to_match, words_for(*given)));
}

void check_costs(const Shape& costs, const PairwiseShapes& shapes, const Settings& settings) {
  if (shapes.edges && costs.size() != 2) {
    throw InvalidInput("costs", fmt::format("with {}, the costs must be nodes × labels, not {}",
                                            settings.spell("edges"), words_for(costs)));
  }
  if (!shapes.edges && costs.size() != 3 && costs.size() != 4) {
    throw InvalidInput("costs",
                       fmt::format("the costs must be height × width × labels, not {}; or depth × "
                                   "height × width × labels, or with {} nodes × labels",
                                   words_for(costs), settings.spell("edges")));
  }
  const double nodes = std::accumulate(costs.begin(), costs.end() - 1, 1.0, std::multiplies());
  const std::size_t most_labels =
      shapes.label_costs ? PairwiseProblem::max_matrix_labels : GridMrf::max_labels;
  if (nodes > PairwiseProblem::max_nodes || costs.back() > most_labels) {
    throw InvalidInput(
        "costs",
        fmt::format("{} is past the limits of {} million nodes and {} labels", words_for(costs),
                    PairwiseProblem::max_nodes / 1'000'000, most_labels));
  }
}

Lattice lattice_of(const Shape& axes, const Settings& settings) {
  const bool volume = axes.size() == 3;
  const int neighbours = settings.integer("neighbours").value_or(volume ? 6 : 4);
  require<UsageError>(volume == (neighbours == 6), "{} is {}, but {}", settings.spell("neighbours"),
                      neighbours, volume ? "a volume has 6" : "an image has 4 or 8");
  return {.width = static_cast<int>(axes.back()),
          .height = static_cast<int>(axes[axes.size() - 2]),
          .depth = volume ? static_cast<int>(axes.front()) : 1,
          .neighbours = neighbours};
}

std::size_t edge_count(const Shape& edges) {
  if (edges.size() == 2 && edges[1] == 2) return edges[0];
  throw InvalidInput("edges",
                     fmt::format("the edges must be edges × 2, not {}{}", words_for(edges),
                                 edges.size() == 2 && edges[0] == 2 ? "; transpose them" : ""));
}

}  // namespace

PairwiseShapes shapes_of(const PairwiseInputs& inputs) {
  const auto shape_of = [](const ArrayView& array) {
    return count_of(array.numbers) > 0 ? std::optional(array.shape) : std::nullopt;
  };
  return {inputs.costs.shape, shape_of(inputs.edge_weights), shape_of(inputs.edges),
          shape_of(inputs.label_costs), shape_of(inputs.truth)};
}

PairwiseProblem problem_of_shapes(const PairwiseShapes& shapes, const Settings& settings) {
  for (const char* name : {"smoothness", "truncation"}) {
    require<UsageError>(!shapes.label_costs || !settings.from_user(name),
                        "{} takes the place of {}", settings.spell("label-costs"),
                        settings.spell(name));
  }
  const Shape costs = shapes.costs.value_or(Shape{});
  check_costs(costs, shapes, settings);
  const Shape axes(costs.begin(), costs.end() - 1);
  PairwiseProblem problem{.labels = static_cast<int>(costs.back()),
                          .smoothness = settings.smoothness({})};
  if (shapes.edges) {
    require<UsageError>(!settings.from_user("neighbours"), "{} takes the place of {}",
                        settings.spell("edges"), settings.spell("neighbours"));
    problem.graph = EdgeList{static_cast<int>(axes[0])};
    check_shape("edge-weights", "the edge weights'", shapes.edge_weights,
                {edge_count(*shapes.edges)}, "edges");
  } else {
    const Lattice lattice = problem.graph.emplace<Lattice>(lattice_of(axes, settings));
    Shape planes = axes;
    planes.insert(planes.begin(), lattice.directions());
    check_shape("edge-weights", "the edge weights'", shapes.edge_weights, planes,
                fmt::format("costs and {} neighbours", lattice.neighbours));
  }
  check_shape("label-costs", "the label costs'", shapes.label_costs, {costs.back(), costs.back()},
              "costs");
  check_shape("truth", "the truth's", shapes.truth, axes, "costs");
  return problem;
}

Buffer<EdgeList::Ends> ends_of(const NumbersView& edges) {
  Buffer<EdgeList::Ends> ends(count_of(edges) / 2);
  const auto convert = [&](auto numbers) {
    for (std::size_t k = 0; k < 2 * ends.size(); ++k) {
      const double node = numbers[k];
      if (!(std::abs(node) <= INT32_MAX) || (ends[k / 2][k % 2] = static_cast<int>(node)) != node)
        throw InvalidInput(
            "edges", fmt::format("edge {} names {}, which is no node's number", k / 2, numbers[k]));
    }
  };
  std::visit(convert, edges);
  return ends;
}

std::string_view node_word(const PairwiseProblem& problem) {
  const auto* lattice = std::get_if<Lattice>(&problem.graph);
  return lattice == nullptr ? "node" : lattice->neighbours == 6 ? "voxel" : "pixel";
}

std::string describe(const PairwiseProblem& problem) {
  const std::string labels =
      fmt::format("{} labels{}", problem.labels,
                  problem.has_matrix() ? " and a cost for each pair of them" : "");
  const auto* lattice = std::get_if<Lattice>(&problem.graph);
  if (lattice == nullptr)
    return fmt::format("The given graph of {} nodes and {} edges, with {}.", problem.nodes(),
                       problem.edges(), labels);
  if (lattice->neighbours == 6)
    return fmt::format("The given volume of {} slices of {} × {} voxels, with {}.", lattice->depth,
                       lattice->width, lattice->height, labels);
  return fmt::format("The given grid of {} × {} pixels{}, with {}.", lattice->width,
                     lattice->height, lattice->neighbours == 8 ? " of 8 neighbours" : "", labels);
}

/// An image's axes are both long. A chain has one short axis too, but its other dwarfs the labels.
std::optional<std::string> doubt_about_axes(const PairwiseProblem& problem) {
  constexpr int widest_aspect = 4;
  const auto* lattice = std::get_if<Lattice>(&problem.graph);
  if (lattice == nullptr) return std::nullopt;
  const bool volume = lattice->neighbours == 6;
  const int first = volume ? lattice->depth : lattice->height;
  const auto [shorter, longer] = std::minmax(lattice->width, problem.labels);
  if (first == 1 || 2 * first > shorter || longer > widest_aspect * shorter) return std::nullopt;
  return fmt::format(
      "The costs were taken as {}height × width × labels, so as {} labels on {} {}. If their "
      "labels come first, move that axis to the end.",
      volume ? "depth × " : "", problem.labels, first, volume ? "slices" : "rows");
}

}  // namespace normprod::jobs
