#include <normprod/model/region_graph.h>

#include <normprod/core/rounding.h>

#include <algorithm>
#include <array>
#include <utility>

namespace normprod {

RegionGraph::RegionGraph(std::vector<int> sizes) : regions_(std::move(sizes)) {
  for (int variable = 0; variable < variable_count(); ++variable) add_region(std::array{variable});
}

RegionGraph::RegionGraph(const FactorGraph& model) : RegionGraph(model.sizes()) {
  for (int factor = 0; factor < model.factor_count(); ++factor) {
    add_factor(model.scope(factor), model.energies(factor));
  }
}

void RegionGraph::add_factor(std::span<const int> scope, std::span<const double> energies) {
  if (scope.size() >= 2) {
    const int region = regions_.add_factor(scope, energies);
    for (const int variable : scope) links_.push_back({variable, region});
    return;
  }
  regions_.validate_factor(scope, energies);
  if (scope.empty()) {
    constant_ = add_down(constant_, energies[0]);
  } else {
    add_energies(scope[0], energies);
  }
}

void RegionGraph::add_energies(int region, std::span<const double> energies) {
  if (region < 0 || region >= region_count()) throw std::invalid_argument("no such region");
  regions_.validate_factor(regions_.scope(region), energies);
  const std::span<double> table = regions_.energies(region);
  std::ranges::transform(table, energies, table.begin(), add_down);
}

int RegionGraph::add_region(std::span<const int> scope) {
  return regions_.add_factor(scope, std::vector<double>(regions_.table_size(scope)));
}

void RegionGraph::add_link(int child, int parent) {
  const auto exists = [&](int region) { return region >= 0 && region < region_count(); };
  if (!exists(child) || !exists(parent) || !strictly_inside(child, parent)) {
    throw std::invalid_argument("a link's parent must hold its child's variables, and more");
  }
  links_.push_back({child, parent});
}

bool RegionGraph::strictly_inside(int inner, int outer) const {
  const std::span<const int> around = regions_.scope(outer);
  return regions_.scope(inner).size() < around.size() &&
         std::ranges::all_of(regions_.scope(inner), [&](int variable) {
           return std::ranges::find(around, variable) != around.end();
         });
}

bool RegionGraph::is_factor_graph() const {
  auto link = links_.begin();
  for (int region = variable_count(); region < region_count(); ++region) {
    for (const int variable : regions_.scope(region)) {
      if (link == links_.end() || link->child != variable || link->parent != region) return false;
      ++link;
    }
  }
  return link == links_.end();
}

double energy(const RegionGraph& graph, std::span<const int> labeling) {
  return graph.constant() + energy(graph.regions(), labeling);
}

}  // namespace normprod
