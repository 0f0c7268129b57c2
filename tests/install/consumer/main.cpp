#include <normprod/solver/grid_solver.h>

#include <cstdio>

int main() {
  // The middle pixel would pay 1 to follow its neighbours, and 4 to differ from them.
  const normprod::GridMrf model{.width = 3,
                                .height = 1,
                                .labels = 2,
                                .costs = normprod::Buffer<float>{0, 9, 1, 0, 0, 9},
                                .smoothness = {.penalty = normprod::Penalty::potts, .weight = 2}};
  std::printf("energy %g\n", normprod::solve(model).summary.energy);
}
