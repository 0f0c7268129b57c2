#include "pairwise/memory.h"

#include "pairwise/engine.h"

namespace normprod {
namespace pairwise {
namespace {

std::size_t bytes_for(Precision precision, const PairwiseSize& size, const SolveOptions& options) {
  const auto nodes = static_cast<double>(size.nodes);
  const auto edges = static_cast<double>(size.edges);
  // Costs, weights and messages, and with `momentum` the messages before.
  const auto engine = [&](Precision own, bool momentum) {
    const double row = row_size(size.labels, own);
    return (own == Precision::float32 ? 4 : 8) *
           (nodes * row + edges * (1 + row * (momentum ? 2 : 1)));
  };
  // The adjacency and the schedule; labels, readings and labelings; and the counting numbers.
  double bytes = nodes * (1 + 12 + 22) + edges * (8 + 2 + 4) + engine(precision, true);

  // A second engine lives beside the first while the precision is raised, or a bound is worked out.
  const bool soft = options.epsilon > 0;
  if (soft || options.entropy == Entropy::bethe) {
    bytes +=
        engine(soft ? Precision::float64 : precision, false) + nodes * size.labels * sizeof(float);
  } else if (precision == Precision::float64) {
    bytes += engine(Precision::float32, false);
  }
  constexpr double page_rounding = 32 << 20;
  return static_cast<std::size_t>(std::min(bytes + page_rounding, 1e19));
}

}  // namespace

std::size_t bytes_at(Precision precision, const PairwiseProblem& problem,
                     const SolveOptions& options) {
  const std::size_t list = std::holds_alternative<EdgeList>(problem.graph)
                               ? 8 * problem.edges() + 3 * problem.nodes()
                               : 0;
  return bytes_for(precision, PairwiseSize{problem.nodes(), problem.edges(), problem.labels},
                   options) +
         list + 48 * count_of(problem.label_costs);
}

}  // namespace pairwise

std::size_t solve_memory_bytes(const PairwiseSize& size, const SolveOptions& options) {
  return pairwise::bytes_for(Precision::float32, size, options);
}

}  // namespace normprod
