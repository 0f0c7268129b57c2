// `normprod solve MODEL.uai`, from outside.

#include "catch.h"
#include "program.h"

#include <fmt/core.h>

#include <cmath>
#include <sstream>

namespace {

/// P(rain) = 0.2, and the grass is wet with 0.9 after rain and 0.25 otherwise.
void write_rain(const UserFolder& folder) {
  folder.write("rain.uai", "BAYES 2 2 2 2 1 0 2 0 1\n2 0.8 0.2\n4 0.75 0.25 0.1 0.9\n");
  folder.write("wet.evid", "1 1 1\n");
}

std::vector<double> numbers_in(const std::string& answer) {
  std::istringstream words(answer.substr(answer.find('\n')));
  return {std::istream_iterator<double>(words), {}};
}

}  // namespace

TEST_CASE("each task answers for every variable, and is compared with --truth") {
  const UserFolder folder;
  write_rain(folder);
  const std::string solve = "solve rain.uai --evidence wet.evid -o answer --truth truth --task ";

  folder.write("truth", "MAP\n2 1 1\n");
  auto report = folder.report(solve + "map");
  CHECK(folder.read("answer") == "MAP\n2 0 1\n");
  CHECK(report["energy"] == Approx(-std::log(0.2)));
  CHECK(report["errors"]["excess_energy"] == Approx(std::log(0.18 / 0.2)));

  folder.write("truth", "MAR\n2 2 0.5 0.5 2 0 1\n");
  report = folder.report(solve + "mar");
  CHECK_THAT(numbers_in(folder.read("answer")),
             Catch::Matchers::Approx(std::vector<double>{2, 2, 20.0 / 38, 18.0 / 38, 2, 0, 1}));
  CHECK(report["epsilon"] == 1);
  CHECK(report["errors"]["mean_error"] == Approx(0.5 / 38));
  CHECK_THAT(folder.normprod(solve + "pr").err, ContainsSubstring("not an answer to --task pr"));

  folder.write("truth", "PR\n0\n");
  CHECK(folder.report(solve + "pr")["log10_z_kind"] == "estimate");
  CHECK(numbers_in(folder.read("answer")).at(0) == Approx(std::log10(0.38)));
  CHECK(folder.report(solve + "pr --entropy trw")["log10_z_kind"] == "upper bound");
}

TEST_CASE("--tighten closes the sample's gap") {
  const UserFolder folder;
  const auto loose = folder.report("solve model.uai");
  const auto tight = folder.report("solve model.uai --tighten --gap 1e-6");
  CHECK(loose["relative_gap"] > 0.01);
  CHECK(loose["lp_upper_bound"] == Approx(loose["lower_bound"].get<double>()).epsilon(1e-3));
  CHECK(tight["stop_reason"] == "gap");
  CHECK(tight["added_regions"] > 0);
}

TEST_CASE("beliefs that have not converged come with a warning") {
  const UserFolder folder;
  const auto report = folder.report("solve model.uai --task mar --max-iterations 1");
  CHECK(report["stop_reason"] == "iterations");
  CHECK_THAT(report["warnings"].at(0), ContainsSubstring("did not converge"));
}

TEST_CASE("compare takes a UAI model") {
  const UserFolder folder;
  const auto runs =
      folder.report("compare solve model.uai --task mar --entropy trw -o page.html")["runs"];
  REQUIRE(runs.size() == 5);
  CHECK(runs[1]["expected_energy"] < runs[4]["expected_energy"]);
  CHECK_THAT(folder.read("page.html"), ContainsSubstring("<h2>Marginals"));
  for (const auto& run : runs) {
    if (run["epsilon"] == 0) continue;
    const double bound = std::ceil(run["log10_z"].get<double>() * 1e4) / 1e4;
    CHECK_THAT(folder.read("page.html"), ContainsSubstring(fmt::format("≤ {:.4f}<", bound)));
  }
}

TEST_CASE("impossible models and wrong options are refused, and the output is kept") {
  const UserFolder folder;
  write_rain(folder);
  folder.write("equal.uai", "MARKOV 2 2 2 1 2 0 1 4 1 0 0 1\n");
  folder.write("unequal.evid", "2 0 0 1 1\n");
  folder.write("never.uai", "MARKOV 1 2 1 1 0 2 0 0\n");
  folder.write("answer", "kept");
  const std::tuple<std::string, int, std::string> cases[] = {
      {"never.uai --task pr", 1, "never.uai: the model is infeasible"},
      {"equal.uai --evidence unequal.evid", 1, "with unequal.evid, the evidence is infeasible"},
      {"model.uai --max-memory 1K", 1, "model.uai"},
      {"rain.uai --task pr --epsilon 0", 2, "--epsilon above 0"},
      {"rain.uai --task mar --tighten", 2, "--tighten is for --task map"},
      {"rain.uai --weight 2", 2, "--weight is for cost volumes"},
      {"costs.npy --task mar", 2, "--task is for UAI models"}};
  for (const auto& refusal : cases) {
    const auto run = folder.normprod("solve -o answer " + std::get<0>(refusal));
    CHECK(run.status == std::get<1>(refusal));
    CHECK_THAT(run.err, ContainsSubstring(std::get<2>(refusal)));
    CHECK(folder.read("answer") == "kept");
  }
}
