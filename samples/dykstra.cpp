// Dykstra's projection onto an intersection of convex sets, as a case of the primal-dual scheme:
// f(b) = ½ |b − start|², and h_i is 0 on set i and infinite off it.
#include <normprod/solver/primal_dual.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace {

using Point = normprod::PrimalDualProblem::Vector;

Point minus(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1]}; }

Point onto_unit_disc(const Point& point) {
  const double length = std::max(1.0, std::hypot(point[0], point[1]));
  return {point[0] / length, point[1] / length};
}

Point onto_left_of_half(const Point& point) { return {std::min(point[0], 0.5), point[1]}; }

}  // namespace

int main() {
  const Point start{2, 2};
  const normprod::PrimalDualSolution nearest = normprod::solve(normprod::PrimalDualProblem{
      .dimension = 2,
      .gradient = [&](const Point& b) { return minus(b, start); },
      .minimisers = {[&](const Point& mu) { return onto_unit_disc(minus(start, mu)); },
                     [&](const Point& mu) { return onto_left_of_half(minus(start, mu)); }}});
  std::printf("The point of the unit disc with x <= 0.5 that is nearest to (2, 2): (%.6f, %.6f)\n",
              nearest.point[0], nearest.point[1]);
}
