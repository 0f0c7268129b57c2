#include "catch.h"
#include "program.h"

#include <normprod/io/image.h>

using namespace normprod;

namespace {

const std::string model = "solve costs.npy --weight 20 --truncation 2 --max-iterations 5";

/// A run's own command line, without the program's name.
std::string words_of(const nlohmann::json& run) {
  return run["command_line"].get<std::string>().substr(sizeof "normprod");
}

}  // namespace

TEST_CASE("a comparison has one run for each setting, each as its own command gives it") {
  const UserFolder folder;
  const auto runs = folder.report("compare " + model +
                                  " --epsilon '30, 0' --entropy trw,bethe -o sheet.png")["runs"];
  REQUIRE(runs.size() == 4);
  for (std::size_t k = 0; k < runs.size(); ++k) {
    CHECK(runs[k]["epsilon"] == (k % 2 == 0 ? 30 : 0));
    CHECK(runs[k]["entropy"] == (k < 2 ? "trw" : "bethe"));
    CHECK(folder.report(words_of(runs[k]))["energy"] == runs[k]["energy"]);
  }
  CHECK(read_image(folder / "sheet.png").total() > 4 * read_image(folder / "result.tif").total());
}

TEST_CASE("the default ladder runs from the best labeling to a melted one") {
  const auto runs = UserFolder().report("compare " + model + " --truth true-labels.npy")["runs"];
  CHECK(runs.front()["epsilon"] == 0);
  CHECK(runs.back()["errors"]["wrong_labels"] >
        2 * runs.front()["errors"]["wrong_labels"].get<double>());
}

TEST_CASE("compare refuses what it cannot write") {
  const UserFolder folder;
  for (const char* words :
       {" -o a.npy", " --beliefs b.npy", " --epsilon 0,,1", " --entropy trw,x"}) {
    CHECK(folder.normprod("compare " + model + words).status == 2);
  }
}

TEST_CASE("with no flags the textbook model is compared, and each command repeats its run") {
  const UserFolder folder;
  folder.write("small.ini", "max-disparity = 63\nstride = 2\n");
  const std::string job = GENERATE("stereo left.png right.png --config small.ini --truth truth.pfm",
                                   "denoise noisy.png --truth clean.png");
  const auto comparison = folder.report("compare " + job + " -o page.html");
  const auto& runs = comparison["runs"];
  REQUIRE(runs.size() >= 4);
  for (std::size_t k = 1; k < runs.size(); ++k) {
    CHECK(runs[k]["epsilon"] > runs[k - 1]["epsilon"]);
    CHECK(runs[k]["percent_changed"] > runs[k - 1]["percent_changed"].get<double>() + 1);
  }
  CHECK_THAT(words_of(runs.back()), ContainsSubstring("--preset plain"));
  CHECK_THAT(words_of(comparison["default_result"]), !ContainsSubstring("--preset"));
  CHECK_THAT(folder.read("page.html"), ContainsSubstring("of the plain textbook model"));
  for (const auto& run : {runs.back(), comparison["default_result"]}) {
    const auto again = folder.report(words_of(run));
    for (const char* key : {"energy", "lower_bound", "errors"}) CHECK(again[key] == run[key]);
  }
}
