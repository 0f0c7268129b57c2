#pragma once

#include <normprod/model/grid_mrf.h>

#include <functional>
#include <vector>

/// A kind of model that users bring, made from a rendered scene of any width.
struct GridKind {
  const char* name;
  /// The width at which the plain solvers take about a second.
  int small_width;
  std::function<normprod::GridMrf(int width)> make;
};

std::vector<GridKind> grid_kinds();
