#pragma once

#include <normprod/model/factor_graph.h>

#include <span>
#include <vector>

namespace normprod {

/// A parent's belief must have its child's as a marginal.
struct RegionLink {
  int child = 0;
  int parent = 0;
};

/// Sets of variables, each with a table of energies, and links that say which must agree. Region i
/// is variable i, with the sum of its unary factors. A factor graph is the case with two levels;
/// larger regions above them tighten the relaxation.
class RegionGraph {
 public:
  explicit RegionGraph(std::vector<int> sizes);
  /// The factors on two or more variables follow the variables, in their order.
  explicit RegionGraph(const FactorGraph& model);

  /// A factor on two or more variables becomes a region, and the parent of each, with one link for
  /// each in the scope's order. A smaller one is added to its variable or to the constant.
  void add_factor(std::span<const int> scope, std::span<const double> energies);
  /// Adds energies to a region's table.
  void add_energies(int region, std::span<const double> energies);

  /// Adds a region with zero energies and no links, and returns its index.
  int add_region(std::span<const int> scope);
  /// The parent must hold the child's variables, and more.
  void add_link(int child, int parent);

  bool strictly_inside(int inner, int outer) const;
  /// True if the regions and links are those that `add_factor` makes.
  bool is_factor_graph() const;

  /// The scopes and tables, as the factors of a graph.
  const FactorGraph& regions() const { return regions_; }
  const std::vector<RegionLink>& links() const { return links_; }
  /// Part of every labeling's energy.
  double constant() const { return constant_; }

  int variable_count() const { return regions_.variable_count(); }
  int region_count() const { return regions_.factor_count(); }
  int link_count() const { return static_cast<int>(links_.size()); }

 private:
  FactorGraph regions_;
  std::vector<RegionLink> links_;
  double constant_ = 0;
};

double energy(const RegionGraph& graph, std::span<const int> labeling);

/// For each scope in turn, finds its region or adds one. Links it as the parent of the largest
/// regions inside it, and as a child of those around it.
void nest_regions(RegionGraph& graph, std::span<const std::vector<int>> scopes);

/// Nests the unit squares of a grid whose variables are in raster order.
void add_unit_squares(RegionGraph& graph, int width, int height);

}  // namespace normprod
