// What `solve` says of its gap.

#include "catch.h"
#include "program.h"

#include <normprod/io/npy.h>

#include <random>

using namespace normprod;

namespace {

void write_noise(const UserFolder& folder, const Shape& shape) {
  std::mt19937 random(1);
  std::vector<float> costs(shape[0] * shape[1] * shape[2]);
  for (float& cost : costs) cost = static_cast<float>(random() % 2 * 10);
  OutputFiles files;
  write_npy(files, folder / "noise.npy", shape, costs);
  files.commit();
}

}  // namespace

TEST_CASE("above ε = 0 the summary leads with the free energy, and --gap stops on its gap") {
  const UserFolder folder;
  const std::string model = "solve costs.npy --weight 20 --truncation 2 --epsilon 10 ";
  const auto report = folder.report(model + "--gap 0.002");
  CHECK(report["stop_reason"] == "gap");
  CHECK(report["free_energy_gap"] <= 0.002);
  CHECK(report["free_energy_gap"].get<double>() * report["expected_energy"].get<double>() ==
        Approx(report["free_energy"].get<double>() - report["free_energy_bound"].get<double>()));
  CHECK(folder.normprod(model + "--max-iterations 2").out.starts_with("Free energy"));
  CHECK_THAT(folder.normprod(model + "--gap 0.01 --entropy bethe --max-iterations 2").err,
             ContainsSubstring("not convex"));
}

TEST_CASE("a stall at a wide gap is warned of") {
  const UserFolder folder;
  folder.write("odd.uai", "MARKOV 3 2 2 2 3 2 0 1 2 1 2 2 0 2 4 .1 1 1 .1 4 .1 1 1 .1 4 .1 1 1 .1");
  CHECK_THAT(folder.normprod("solve odd.uai").err,
             ContainsSubstring("stopped improving at a gap of 100%"));
  CHECK(folder.normprod("solve odd.uai --tighten").err.empty());
}

TEST_CASE("a cost volume that looks as if its labels came first is warned of") {
  const UserFolder folder;
  write_noise(folder, {4, 30, 40});
  CHECK_THAT(folder.normprod("solve noise.npy").err, ContainsSubstring("labels come first"));
  for (const Shape& shape : {Shape{30, 40, 4}, Shape{4, 300, 16}}) {
    write_noise(folder, shape);
    CHECK(folder.normprod("solve noise.npy").err.empty());
  }
}
