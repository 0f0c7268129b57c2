#include "pairwise/adjacency.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

namespace normprod::pairwise {

Adjacency::Adjacency(const PairwiseProblem& model) : nodes_(static_cast<int>(model.nodes())) {
  std::visit([this](const auto& graph) { link(graph); }, model.graph);
}

void Adjacency::link(const Lattice& lattice) {
  max_degree_ = lattice.neighbours;
  for (int direction = 0; direction < lattice.directions(); ++direction) {
    const auto stride = static_cast<int>(lattice.stride(direction));
    const auto first_edge = static_cast<std::uint32_t>(direction * lattice.nodes());
    steps_[2 * direction] = {-stride, first_edge - stride, true};
    steps_[2 * direction + 1] = {stride, first_edge, false};
  }
  masks_.resize(nodes_);
  tbb::parallel_for(0, lattice.height * lattice.depth, [&](int line) {
    const auto mask_at = [&](int x) {
      const auto inside = [](int place, int size) { return place >= 0 && place < size; };
      unsigned mask = 0;
      for (int k = 0; k < lattice.neighbours; ++k) {
        const Lattice::Step step = lattice.step(k / 2);
        const int sign = steps_[k].arrives ? -1 : 1;
        if (inside(x + sign * step.x, lattice.width) &&
            inside(line % lattice.height + sign * step.y, lattice.height) &&
            inside(line / lattice.height + sign * step.z, lattice.depth)) {
          mask |= 1U << k;
        }
      }
      return static_cast<std::uint8_t>(mask);
    };
    const std::span<std::uint8_t> row(&masks_[static_cast<std::size_t>(line) * lattice.width],
                                      lattice.width);
    std::ranges::fill(row, mask_at(1));
    row.front() = mask_at(0);
    row.back() = mask_at(lattice.width - 1);
  });
}

void Adjacency::link(const EdgeList& list) {
  edges_ = list.ends;
  first_.assign(list.nodes() + 2, 0);
  for (const EdgeList::Ends& ends : edges_) {
    for (const int node : ends) ++first_[node + 2];
  }
  max_degree_ = static_cast<int>(std::ranges::max(first_));
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  ends_at_.resize(2 * edges_.size());
  for (std::uint32_t k = 0; k < ends_at_.size(); ++k)
    ends_at_[first_[edges_[k / 2][k % 2] + 1]++] = k;
}

int Adjacency::place_at_other(const Link& link) const {
  if (is_lattice()) {
    const unsigned step = 2 * (link.edge / nodes_) + (link.arrives ? 1 : 0);
    return std::popcount(masks_[link.other] & ((1U << step) - 1));
  }
  const std::uint32_t* theirs = &ends_at_[first_[link.other]];
  return static_cast<int>(std::lower_bound(theirs, theirs + degree(link.other), 2 * link.edge) -
                          theirs);
}

}  // namespace normprod::pairwise
