#include <normprod/core/errors.h>
#include <normprod/model/pairwise_mrf.h>

#include "catch.h"
#include "oracles/random_pairwise.h"

namespace normprod::testing {

TEST_CASE("a pairwise model's energy is that of its factor graph, on lattices of any size") {
  std::mt19937 random(1);
  for (int round = 0; round < 90; ++round) {
    const auto side = [&] { return 1 + static_cast<int>(random() % (round < 80 ? 3 : 24)); };
    const int neighbours = 4 + 2 * (round % 3);
    const OwnedPairwise lattice({side(), side(), neighbours == 6 ? side() : 1, neighbours}, 3,
                                static_cast<Prices>(round % 5), random);
    for (const OwnedPairwise& model : {lattice, lattice.shuffled(random)}) {
      Labeling labeling(model.nodes);
      for (int& label : labeling) label = static_cast<int>(random() % 3);
      CHECK(energy(model.problem(), labeling) == Approx(energy(model.factor_graph(), labeling)));
      labeling.back() = 3;
      CHECK_THROWS_AS(energy(model.problem(), labeling), std::invalid_argument);
    }
  }
}

TEST_CASE("a bad entry of a pairwise model is refused with its array and its position") {
  std::mt19937 random(2);
  const OwnedPairwise graph(5, {{0, 1}, {1, 2}, {4, 2}}, 2, Prices::matrix, random);
  const OwnedPairwise volume({4, 3, 2, 6}, 2, Prices::potts, random);
  const auto fault = [](OwnedPairwise model, const auto& spoil) -> std::string {
    spoil(model);
    try {
      validate(model.problem());
    } catch (const InvalidInput& error) {
      return std::string(error.input()) + ": " + error.what();
    }
    return "none";
  };
  CHECK(fault(graph, [](auto& m) { m.ends[1][1] = 5; }) ==
        "edges: edge 1 names node 5, but the nodes are 0 to 4");
  CHECK(
      fault(graph, [](auto& m) { m.ends[2][0] = -1; }).starts_with("edges: edge 2 names node -1"));
  CHECK(fault(graph, [](auto& m) { m.ends[2][0] = 2; }) == "edges: edge 2 joins node 2 to itself");
  CHECK(fault(graph, [](auto& m) {
          m.costs[7] = NAN;
        }).starts_with("costs: a cost at node 3 is NaN"));
  CHECK(fault(graph, [](auto& m) {
          m.costs[2] = m.costs[3] = HUGE_VAL;
        }).starts_with("costs: every cost at node 1"));
  CHECK(fault(graph, [](auto& m) {
          m.weights[2] = -1;
        }).starts_with("edge-weights: the weight of edge 2 is -1"));
  CHECK(fault(graph, [](auto& m) {
          m.matrix[2] = -HUGE_VAL;
        }).starts_with("label-costs: the label cost at row 1, column 0"));
  CHECK(fault(volume, [](auto& m) {
          m.costs[2 * 21] = NAN;
        }).starts_with("costs: a cost at slice 1, row 2, column 1"));
  CHECK(fault(volume, [](auto& m) {
          m.weights[48 + 6] = NAN;
        }).starts_with("edge-weights: the edge weight in plane 2 at slice 0, row 1, column 2"));
  CHECK(fault(volume, [](auto& m) { m.weights[3] = m.weights.back() = NAN; }) == "none");
  CHECK_THROWS_AS(fault(graph, [](auto& m) { m.matrix.pop_back(); }), std::invalid_argument);
  CHECK_THROWS_AS(fault(graph, [](auto& m) { m.weights.pop_back(); }), std::invalid_argument);
}

}  // namespace normprod::testing
