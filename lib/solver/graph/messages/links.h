#pragma once

#include "graph/groups.h"

#include <normprod/model/region_graph.h>

#include <algorithm>
#include <span>
#include <vector>

namespace normprod::graph {

/// How far apart a variable's states lie in a table on `scope`; 0 if it is not in the scope.
int stride_of(const FactorGraph& model, std::span<const int> scope, int variable);

/// For each entry of a table on `whole`, its entry in a table on `part`.
std::vector<int> entry_map(const FactorGraph& model, std::span<const int> whole,
                           std::span<const int> part);

/// Which entry of a child's table each entry of its parent's belongs to.
struct Projection {
  int parent_size = 0;
  int child_size = 0;
  /// For a child that is one variable: how many entries in a row share its state. Else 0.
  int stride = 0;
  /// For other children: the `entry_map`.
  const int* map = nullptr;

  /// The commonest factor, and the one where loops cost most.
  bool is_binary_pair() const { return parent_size == 4 && child_size == 2 && stride != 0; }

  /// Calls `visit(parent's entry, child's entry)` in the order of the parent's table.
  template <class Visit>
  [[gnu::always_inline]] void for_each(Visit visit) const {
    if (is_binary_pair()) {
      visit(0, 0);
      visit(1, 2 - stride);
      visit(2, stride - 1);
      visit(3, 1);
    } else if (stride == 0) {
      for (int entry = 0; entry < parent_size; ++entry) visit(entry, map[entry]);
    } else if (stride == 1) {
      for (int first = 0; first < parent_size; first += child_size) {
        for (int state = 0; state < child_size; ++state) visit(first + state, state);
      }
    } else {
      for (int first = 0; first < parent_size;) {
        for (int state = 0; state < child_size; ++state, first += stride) {
          for (int entry = first; entry < first + stride; ++entry) visit(entry, state);
        }
      }
    }
  }
};

/// A region graph's links, by child and by parent.
class Links {
 public:
  explicit Links(const RegionGraph& graph);

  /// The links to a region's parents.
  std::span<const int> up(int region) const { return up_[region]; }
  /// The links from a region's children.
  std::span<const int> down(int region) const { return down_[region]; }

  Projection projection(int link) const {
    const RegionLink& ends = graph_.links()[link];
    return projection(graph_.regions().table_size(ends.parent),
                      graph_.regions().table_size(ends.child), layout(link));
  }

  /// With the two sizes, this is a projection in brief.
  int layout(int link) const { return layouts_[link]; }
  Projection projection(int parent_size, int child_size, int layout) const {
    return {parent_size, child_size, std::max(layout, 0),
            layout > 0 ? nullptr : maps_[-layout].data()};
  }

 private:
  const RegionGraph& graph_;
  Groups<int> up_;
  Groups<int> down_;
  /// A stride if positive, else minus an index into `maps_`.
  std::vector<int> layouts_;
  /// Shared by the links of one shape.
  std::vector<std::vector<int>> maps_;
};

}  // namespace normprod::graph
