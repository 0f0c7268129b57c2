#pragma once

#include <normprod/model/pairwise_mrf.h>

#include <functional>
#include <vector>

/// Owns the arrays of a `PairwiseProblem`. With `ends` it is an edge list, and else the lattice.
struct OwnedModel {
  normprod::Lattice lattice;
  int labels = 0;
  normprod::Numbers costs;
  normprod::Smoothness smoothness;
  normprod::Numbers edge_weights;
  normprod::Buffer<float> label_costs;
  std::vector<normprod::EdgeList::Ends> ends;

  normprod::PairwiseProblem problem() const;
};

/// A kind of model that users bring, made from a rendered scene of any width.
struct Kind {
  const char* name;
  /// The width at which the plain solvers take about a second.
  int small_width;
  std::function<OwnedModel(int width)> make;
};

/// Four neighbours, and one of the three penalties.
std::vector<Kind> grid_kinds();
/// Eight neighbours, volumes, edge lists and matrices.
std::vector<Kind> shape_kinds();

/// Layers of tissue under heavy noise, in a cube of this side.
OwnedModel scan(int side, int tissues);
/// Half of a picture's pixels, each joined to some that lie near it.
OwnedModel point_cloud(int width);
