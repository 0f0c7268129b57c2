// `solve` on eight neighbours, volumes, edge lists and matrices.

#include "catch.h"
#include "program.h"

#include <normprod/io/image_file.h>
#include <normprod/io/npy.h>

#include <cmath>

using namespace normprod;

namespace {

void save(const UserFolder& folder, const char* name, const Shape& shape,
          const std::vector<float>& values) {
  OutputFiles files;
  write_npy(files, folder / name, shape, values);
  files.commit();
}

/// Three nodes in a row. Each leans to a label of its own, and only a step up is cheap.
void save_graph(const UserFolder& folder) {
  save(folder, "nodes.npy", {3, 3}, {0, 2, 2, 2, 0, 2, 2, 2, 0});
  save(folder, "up.npy", {2, 2}, {0, 1, 1, 2});
  save(folder, "down.npy", {2, 2}, {1, 0, 2, 1});
  save(folder, "steps.npy", {3, 3}, {0, 0.5, 9, 9, 0, 0.5, 9, 9, 0});
}

}  // namespace

TEST_CASE("an edge pays the matrix's row of its first node, times both weights") {
  const UserFolder folder;
  save_graph(folder);
  save(folder, "factors.npy", {2}, {1, 0.25});
  const std::string model = "solve nodes.npy --label-costs steps.npy --edges ";
  CHECK(folder.report(model +
                      "up.npy -o labels.npy --weight 2 --edge-weights factors.npy")["energy"] ==
        1.25);
  const NpyArray labels = read_npy(folder / "labels.npy");
  CHECK(labels.shape == Shape{3});
  CHECK(number_at(labels.numbers, 2) == 2);
  const auto report = folder.report(model + "down.npy --truth labels.npy --report page.html");
  CHECK(report["energy"] == 4);
  CHECK_FALSE(report["settings"].contains("smoothness"));
  folder.report(model + "up.npy --epsilon 1 --beliefs beliefs.npy");
  CHECK(read_npy_shape(folder / "beliefs.npy") == Shape{3, 3});
  CHECK(folder.normprod("compare " + model + "up.npy -o page.html").status == 0);
  CHECK_THAT(folder.read("page.html"), ContainsSubstring("of the nodes change"));
}

TEST_CASE("the sample scan is segmented, and its labels go to a stack, an array and a page") {
  const UserFolder folder;
  const std::string model =
      "solve scan-costs.npy --edge-weights scan-weights.npy --label-costs tissues.npy --weight 2 ";
  const auto report =
      folder.report(model + "--truth scan-truth.npy -o labels.tif --report page.html");
  CHECK(report["errors"]["wrong_labels"] < 3);
  CHECK(read_image_file(folder / "labels.tif").pages.size() == 36);
  CHECK_THAT(folder.read("page.html"), ContainsSubstring("these are slices 1, 4, 7,"));
  CHECK(folder.report(model + "--truth labels.tif -o labels.npy")["errors"]["wrong_labels"] == 0);
  CHECK(read_npy_shape(folder / "labels.npy") == Shape{36, 64, 64});
  CHECK(folder.normprod("compare " + model + "--epsilon 0,2 --max-iterations 2 -o sheet.png")
            .status == 0);
}

TEST_CASE("labels that break a constraint, and a volume whose labels come first, are warned of") {
  const UserFolder folder;
  save(folder, "square.npy", {2, 2, 2}, std::vector<float>(8));
  save(folder, "differ.npy", {2, 2}, {INFINITY, 0, 0, INFINITY});
  CHECK(folder.normprod("solve square.npy --label-costs differ.npy").err.empty());
  CHECK_THAT(folder.normprod("solve square.npy --label-costs differ.npy --neighbours 8").err,
             ContainsSubstring("a forbidden pair"));
  save(folder, "scores.npy", {2, 9, 9, 9}, std::vector<float>(2 * 729));
  CHECK_THAT(folder.normprod("solve scores.npy").err, ContainsSubstring("9 labels on 2 slices"));
}

TEST_CASE("a thin grid is compact at any ε and any gap") {
  const UserFolder folder;
  std::vector<float> costs(2 * 100'000 * 4);
  for (std::size_t k = 0; k < costs.size(); ++k) costs[k] = static_cast<float>(k * k % 7);
  save(folder, "thin.npy", {2, 100'000, 4}, costs);
  for (const std::string goal : {"--epsilon 1", "--gap 0", "--entropy uniform"})
    CHECK(
        folder.normprod("solve thin.npy --max-memory 130M --max-iterations 2 " + goal).err.empty());
}

TEST_CASE("arrays that do not suit each other are refused, with the file and the position") {
  const UserFolder folder;
  save_graph(folder);
  save(folder, "far.npy", {2, 2}, {0, 1, 1, 3});
  save(folder, "loop.npy", {2, 2}, {0, 1, 1, 1});
  save(folder, "half.npy", {2, 2}, {0, 1, 1.5, 2});
  save(folder, "wide.npy", {2, 3}, {0, 1, 2, 1, 2, 0});
  save(folder, "nan.npy", {3, 3}, {0, 1, 1, 1, 0, NAN, 1, 1, 0});
  const std::vector<std::tuple<std::string, int, std::string>> refusals{
      {"nodes.npy", 1, "with --edges nodes × labels"},
      {"costs.npy --edges up.npy", 1, "costs.npy: with --edges, the costs must be nodes × labels"},
      {"nodes.npy --edges far.npy", 1, "far.npy: edge 1 names node 3, but the nodes are 0 to 2"},
      {"nodes.npy --edges loop.npy", 1, "loop.npy: edge 1 joins node 1 to itself"},
      {"nodes.npy --edges half.npy", 1, "half.npy: edge 1 names 1.5"},
      {"nodes.npy --edges wide.npy", 1, "not 2 × 3; transpose them"},
      {"nodes.npy --edges up.npy --edge-weights wide.npy", 1,
       "wide.npy: the edge weights' size must be 2 to"},
      {"nodes.npy --edges up.npy --label-costs up.npy", 1,
       "up.npy: the label costs' size must be 3 × 3"},
      {"nodes.npy --edges up.npy --label-costs nan.npy", 1,
       "nan.npy: the label cost at row 1, column 2 is NaN"},
      {"nodes.npy --edges up.npy --truth wide.npy", 1, "wide.npy: the truth's size must be 3"},
      {"nodes.npy --edges up.npy -o labels.png", 2, "go to an .npy"},
      {"nodes.npy --edges up.npy --neighbours 8", 2, "--edges takes the place of --neighbours"},
      {"nodes.npy --edges up.npy --label-costs steps.npy --truncation 2", 2,
       "the place of --truncation"},
      {"costs.npy --neighbours 8 --edge-weights weights.npy", 1,
       "must be 4 × 128 × 192 to match the costs and 8 neighbours"},
      {"costs.npy --neighbours 8 --update one-way", 2, "an image of 4 neighbours"},
      {"scan-costs.npy --neighbours 8", 2, "a volume has 6"},
      {"scan-costs.npy -o labels.pgm", 1, "labels.pgm"},
      {"scan-costs.npy --max-memory 10M", 1, "--max-memory is 10 MB"},
      {"model.uai --edges up.npy", 2, "--edges is for cost volumes"},
  };
  for (const auto& [words, status, cause] : refusals) {
    const UserFolder::Run run = folder.normprod("solve " + words);
    INFO(words);
    CHECK(run.status == status);
    CHECK_THAT(run.err, ContainsSubstring(cause));
  }
}
