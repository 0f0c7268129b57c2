#include <normprod/model/grid_mrf.h>

#include <climits>

#include "catch.h"
#include "oracles/grid_enumeration.h"
#include "oracles/random_grid.h"

namespace normprod::testing {

TEST_CASE("each penalty costs what it says") {
  CHECK(Smoothness{Penalty::potts, 3, 0.5}.cost(-7) == 3);
  CHECK(Smoothness{Penalty::linear, 3, 2.5}.cost(-2) == 6);
  CHECK(Smoothness{Penalty::linear, 3, 2.5}.cost(3) == 7.5);
  CHECK(Smoothness{Penalty::quadratic, 2}.cost(100'000) == 2e10);
  CHECK(Smoothness{Penalty::quadratic, 2, 5}.cost(0) == 0);
}

TEST_CASE("a grid's energy is the sum of its terms") {
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    const GridMrf model = random_grid({1 + round, 1 + round % 7, 5, 3 * (round % 2)}, random);
    GridLabeling labeling(model.pixels());
    for (std::size_t p = 0; p < model.pixels(); ++p) labeling[p] = model.offset(p) + random() % 5;
    CHECK(energy(model, labeling) == Approx(plain_energy(model, labeling)).epsilon(1e-12));
  }
}

TEST_CASE("a label outside its pixel's window has no energy") {
  const GridMrf model{2, 1, 2, Buffer<float>{0, 1, 2, 3}, {}, {}, {0, 5}};
  CHECK(energy(model, GridLabeling{1, 6}) == 9);
  for (const int label : {4, 7, INT_MIN, INT_MAX}) {
    CHECK_THROWS_WITH(energy(model, GridLabeling{1, label}), ContainsSubstring("column 1"));
  }
}

TEST_CASE("a faulty grid is refused, with the place") {
  std::mt19937 random(2);
  GridMrf model = random_grid({3, 2, 2}, random);
  auto& costs = std::get<Buffer<double>>(model.costs);
  auto& weights = std::get<Buffer<double>>(model.edge_weights);
  constexpr double infinity = std::numeric_limits<double>::infinity();

  weights[2] = weights[11] = NAN;  // The last column and row are unused.
  CHECK_NOTHROW(validate(model));
  SECTION("NaN cost") {
    costs[9] = NAN;
    CHECK_THROWS_WITH(validate(model), ContainsSubstring("row 1, column 1 is NaN"));
  }
  SECTION("minus infinity") {
    costs[0] = -infinity;
    CHECK_THROWS_WITH(validate(model), ContainsSubstring("row 0, column 0 is -inf"));
  }
  SECTION("every label forbidden") {
    costs[4] = costs[5] = infinity;
    CHECK_THROWS_WITH(validate(model), ContainsSubstring("row 0, column 2 is infinite"));
  }
  SECTION("negative weight") {
    weights[7] = -1;
    CHECK_THROWS_WITH(validate(model), ContainsSubstring("row 0, column 1 is -1"));
  }
  SECTION("wrong size") {
    costs.pop_back();
    CHECK_THROWS_WITH(validate(model), ContainsSubstring("size"));
  }
}

}  // namespace normprod::testing
