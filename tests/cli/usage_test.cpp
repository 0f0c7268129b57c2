// Options, config files, and `solve` on a cost volume.

#include "catch.h"
#include "program.h"

#include <normprod/io/image.h>
#include <normprod/io/npy.h>

#include <cmath>

using namespace normprod;

namespace {

void write_costs(const UserFolder& folder, const char* name, const Shape& shape,
                 const std::vector<float>& values) {
  OutputFiles files;
  write_npy(files, folder / name, shape, values);
  files.commit();
}

}  // namespace

TEST_CASE("solve gives the labels, energy and beliefs that two pixels have by hand") {
  const UserFolder folder;
  write_costs(folder, "two.npy", {1, 2, 2}, {0, 3, 1, 0});
  write_costs(folder, "edges.npy", {2, 1, 2}, {4, NAN, NAN, NAN});
  const std::string model =
      "solve two.npy --smoothness potts --weight 0.5 --edge-weights edges.npy";
  // The labelings 00, 01, 10 and 11 cost 1, 2, 6 and 3.
  const auto best = folder.report(model + " -o labels.npy");
  CHECK(best["energy"] == 1);
  CHECK(best["lower_bound"].get<double>() == Approx(1).margin(1e-3));
  CHECK(std::get<0>(read_npy(folder / "labels.npy").numbers) == Buffer<std::uint8_t>{0, 0});

  folder.report(model + " --epsilon 1 --entropy bethe --residual 1e-6 --beliefs beliefs.npy");
  const NpyArray beliefs = read_npy(folder / "beliefs.npy");
  const double z = std::exp(-1) + std::exp(-2) + std::exp(-6) + std::exp(-3);
  CHECK(beliefs.shape == Shape{1, 2, 2});
  CHECK(number_at(beliefs.numbers, 2) == Approx((std::exp(-1) + std::exp(-6)) / z).margin(1e-4));
}

TEST_CASE("labels are the same in each format, for any thread count, and by the report's command") {
  const UserFolder folder;
  const std::string model = "solve costs.npy --weight 20 --truncation 2 --truth true-labels.npy";
  const auto report = folder.report(model + " --threads 1 -o \"it's 東京.NPY\"");
  CHECK(report["errors"]["wrong_labels"] < 20);
  CHECK(report["seconds"]["solve"] <= report["seconds"]["compute"]);
  CHECK(report["seconds"]["compute"] <= report["seconds"]["total"]);
  CHECK(report["warnings"].empty());
  CHECK(report["trace"].back()["energy"] == report["energy"]);

  const std::string labels = folder.read("it's 東京.NPY");
  CHECK(folder.shell("rm it*; " + report["command_line"].get<std::string>()).status == 0);
  CHECK(folder.read("it's 東京.NPY") == labels);
  folder.report(model + " --threads 5 -o labels.tif");
  CHECK(folder.report(
            "solve costs.npy --weight 20 --truncation 2 --truth labels.tif")["errors"]
                                                                            ["mean_error"] == 0);
  folder.report(model + " -o labels.png");
  CHECK(read_image(folder / "labels.png").type() == CV_8UC3);
}

TEST_CASE("flags override a config file, which overrides a preset") {
  const UserFolder folder;
  folder.write("my.ini",
               "\xEF\xBB\xBF; Mine\r\npreset = fast\r\nweight = "
               "1\r\n\r\n[Solve]\r\n\tWeight\u00A0: 7 # Strong\r\n"
               "--max_iterations=3\r\nresidual = 0.5\r\noutput = \"a #1.npy\"\r\nquiet = yes\r\n");
  const auto settings =
      folder.report("solve costs.npy --config my.ini --max-iterations 2")["settings"];
  CHECK(settings["gap"] == 0.01);
  CHECK(settings["residual"] == 0.5);
  CHECK(settings["weight"] == 7);
  CHECK(settings["max_iterations"] == 2);
  CHECK(folder.has("a #1.npy"));
  CHECK(folder.normprod("solve costs.npy --config my.ini").out.empty());
}

TEST_CASE("a gap that the user asks for lifts the default iteration limit") {
  const UserFolder folder;
  CHECK(folder.report("solve costs.npy --preset fast")["settings"].contains("max_iterations"));
  CHECK_FALSE(folder.report("solve costs.npy --gap 0.1")["settings"].contains("max_iterations"));
  CHECK(folder.report("solve costs.npy --gap 0 --max-iterations 1")["iterations"] == 1);
}

TEST_CASE("a refusal names its cause, has the right status, and touches nothing") {
  struct Refusal {
    std::string words;
    int status;
    std::string cause;
  };
  const std::vector<Refusal> refusals{
      {"slove costs.npy", 2, "did you mean solve?"},
      {"solve", 2, "but got 0 files"},
      {"solve costs.npy --wieght 2", 2, "did you mean --weight?"},
      {"solve costs.npy --eps 2", 2, "did you mean --epsilon?"},
      {"solve costs.npy --epsilon -1", 2, "--epsilon is '-1'"},
      {"solve costs.npy --epsilon nan", 2, "--epsilon is 'nan'"},
      {"solve costs.npy --epsilon 0,5", 2, "a point for decimals"},
      {"solve costs.npy --threads -1", 2, "--threads is '-1'"},
      {"solve costs.npy --truth --quiet", 2, "truth"},
      {"solve costs.npy --max-memory 2", 2, "with its unit"},
      {"solve costs.npy --smoothness cubic", 2, "potts, linear, quadratic"},
      {"solve costs.npy --beliefs b.npy", 2, "--epsilon above 0"},
      {"solve costs.npy --report r.txt", 2, ".json or .html"},
      {"solve costs.npy --config typo.ini", 2,
       "typo.ini:2: solve has no option 'wieght'; did you mean weight?"},
      {"solve costs.npy --config twice.ini", 2, "twice.ini:2: gap is set twice"},
      {"solve costs.npy --config section.ini", 2, "section.ini:1: '[solver]' is not a section"},
      {"solve costs.npy --edge-weights ./kept.npy", 2, "also an input"},
      {"solve costs.npy --epsilon 1 --beliefs kept.npy", 2, "two outputs"},
      {"solve costs.npy --config none.ini", 1, "none.ini: cannot read it"},
      {"solve costs.npy --config empty.npy", 1, "empty.npy: the file is empty"},
      {"solve none.npy", 1, "none.npy: cannot read it"},
      {"solve empty.npy", 1, "empty.npy: the file is empty"},
      {"solve true-labels.npy", 1, "height × width × labels"},
      {"solve nan.npy", 1, "nan.npy: a cost at row 0, column 1 is NaN"},
      {"solve two.npy --edge-weights negative.npy", 1, "negative.npy: the edge weight"},
      {"solve two.npy --edge-weights weights.npy", 1, "weights.npy: the edge weights' size"},
      {"solve costs.npy --max-memory 1M", 1, "--max-memory is 1 MB"},
      {"solve costs.npy --report none/r.json", 1, "there is no folder none"},
  };
  const UserFolder folder;
  folder.write("kept.npy", "kept");
  folder.write("empty.npy", "");
  folder.write("typo.ini", "gap = 1\nwieght = 2\n");
  folder.write("twice.ini", "gap = 1\ngap = 2\n");
  folder.write("section.ini", "[solver]\n");
  write_costs(folder, "two.npy", {1, 2, 1}, {0, 0});
  write_costs(folder, "nan.npy", {1, 2, 1}, {0, NAN});
  write_costs(folder, "negative.npy", {2, 1, 2}, {-1, 0, 0, 0});
  for (const Refusal& refusal : refusals) {
    CAPTURE(refusal.words);
    const auto run = folder.normprod(refusal.words + " -o kept.npy");
    CHECK(run.status == refusal.status);
    CHECK_THAT(run.err, ContainsSubstring(refusal.cause));
    CHECK(run.out.empty());
    CHECK(folder.read("kept.npy") == "kept");
  }
}

TEST_CASE("the version names the instruction set") {
  CHECK_THAT(UserFolder().normprod("--version").out,
             Catch::Matchers::Matches(R"(normprod \d+\.\d+\.\d+ \(\w+\)\n)"));
}
