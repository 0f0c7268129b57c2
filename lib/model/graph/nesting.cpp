#include <normprod/model/region_graph.h>

#include <algorithm>
#include <set>
#include <utility>

namespace normprod {
namespace {

class Nester {
 public:
  explicit Nester(RegionGraph& graph) : graph_(graph), regions_at_(graph.variable_count()) {
    for (int region = 0; region < graph.region_count(); ++region) index(region);
    for (const RegionLink& link : graph.links()) {
      if (link.child >= graph.variable_count()) upper_links_.emplace(link.child, link.parent);
    }
  }

  void nest(std::span<const int> scope) {
    graph_.regions().table_size(scope);  // Refuses a bad scope.
    if (scope.size() < 2) return;
    const std::vector<int> near = regions_touching(scope);
    const auto same = std::ranges::find_if(near, [&](int region) {
      return std::ranges::is_permutation(graph_.regions().scope(region), scope);
    });
    const bool is_new = same == near.end();
    const int region = is_new ? index(graph_.add_region(scope)) : *same;

    std::vector<int> inside;
    for (const int other : near) {
      if (graph_.strictly_inside(other, region)) inside.push_back(other);
      if (graph_.strictly_inside(region, other)) link_once(region, other);
    }
    for (const int child : inside) {
      const auto holds_child = [&](int other) { return graph_.strictly_inside(child, other); };
      if (std::ranges::any_of(inside, holds_child)) continue;
      if (child >= graph_.variable_count()) {
        link_once(child, region);
      } else if (is_new) {
        graph_.add_link(child, region);
      }
    }
  }

 private:
  int index(int region) {
    for (const int variable : graph_.regions().scope(region)) {
      regions_at_[variable].push_back(region);
    }
    return region;
  }

  /// Every region inside the scope or around it, among others. A hub's long list can be left out:
  /// each of those regions but the hub's own has another of the variables too.
  std::vector<int> regions_touching(std::span<const int> scope) const {
    const int hub = std::ranges::max(scope, {}, [&](int at) { return regions_at_[at].size(); });
    std::vector<int> regions{hub};
    for (const int variable : scope) {
      if (variable == hub) continue;
      regions.insert(regions.end(), regions_at_[variable].begin(), regions_at_[variable].end());
    }
    std::ranges::sort(regions);
    regions.erase(std::unique(regions.begin(), regions.end()), regions.end());
    return regions;
  }

  void link_once(int child, int parent) {
    if (upper_links_.emplace(child, parent).second) graph_.add_link(child, parent);
  }

  RegionGraph& graph_;
  std::vector<std::vector<int>> regions_at_;
  /// The links whose child is not a variable.
  std::set<std::pair<int, int>> upper_links_;
};

}  // namespace

void nest_regions(RegionGraph& graph, std::span<const std::vector<int>> scopes) {
  Nester nester(graph);
  for (const std::vector<int>& scope : scopes) nester.nest(scope);
}

void add_unit_squares(RegionGraph& graph, int width, int height) {
  if (width < 1 || static_cast<std::int64_t>(width) * height != graph.variable_count()) {
    throw std::invalid_argument("the grid's width × height must be the number of variables");
  }
  std::vector<std::vector<int>> squares;
  for (int corner = 0; corner + width < graph.variable_count(); ++corner) {
    if ((corner + 1) % width == 0) continue;
    squares.push_back({corner, corner + 1, corner + width, corner + width + 1});
  }
  nest_regions(graph, squares);
}

}  // namespace normprod
