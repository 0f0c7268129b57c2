#include "catch.h"
#include "program.h"

#include <fmt/core.h>
#include <normprod/io/image.h>
#include <normprod/io/text_file.h>

using namespace normprod;

namespace {

const std::string model = "solve costs.npy --weight 20 --truncation 2 --max-iterations 5";

/// Loads the page in Chromium with page_driver.js, which works the controls and says what it saw.
nlohmann::json browse(const UserFolder& folder, const std::string& page,
                      const std::string& window) {
  const TextFile driver(Path(NORMPROD_SOURCE_DIR) / "tests/cli/page_driver.js");
  std::string html = folder.read(page);
  folder.write("driven.html", html.insert(html.rfind("</body>"),
                                          fmt::format("<script>{}</script>", driver.text())));
  const auto run = folder.shell(fmt::format(R"sh(
browser=$(command -v chromium || command -v google-chrome || command -v chromium-browser)
((EUID)) || as_root=--no-sandbox
timeout 200 "$browser" --headless ${{as_root:-}} --disable-gpu --disable-quic --no-first-run \
  --disable-background-networking --disable-component-update --disable-sync --user-data-dir=profile \
  --enable-logging=stderr --window-size={} --dump-dom "file://$PWD/driven.html")sh",
                                            window));
  INFO(run.err);
  REQUIRE(run.status == 0);
  CHECK_THAT(run.err, !ContainsSubstring("CONSOLE"));
  const std::size_t start = run.out.find("SEEN ");
  REQUIRE(start != std::string::npos);
  return nlohmann::json::parse(run.out.substr(start + 5, run.out.find('<', start) - start - 5));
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
    const std::string words = runs[k]["command_line"].get<std::string>().substr(sizeof "normprod");
    CHECK(folder.report(words)["energy"] == runs[k]["energy"]);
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

TEST_CASE("the controls of a comparison page work, and its values are the results'") {
  const UserFolder folder;
  const auto runs = folder.report("compare " + model +
                                  " --epsilon 0,30 --truth true-labels.npy -o page.html")["runs"];
  folder.report(model + " --epsilon 30 -o hot.tif");
  const auto seen = browse(folder, "page.html", "1280,900");
  INFO(seen.dump(2));

  const cv::Mat_<int> hot = read_image(folder / "hot.tif");
  CHECK(seen["values"][1] ==
        std::to_string(hot(seen["pixel"][1].get<int>(), seen["pixel"][0].get<int>())));
  CHECK(seen["summaries"]["difference"][0] == "0.0% differ");
  CHECK(seen["summaries"]["error"][1] ==
        fmt::format("{:.1f}% are off", runs[1]["errors"]["wrong_labels"].get<double>()));
  CHECK(seen["distinct_pictures"] == 4);
  CHECK(seen["shown_at_first"] == std::vector{0, 1, 2});
  CHECK(seen["shown_after_key"] == std::vector{1});
  CHECK(seen["shown_after_slider"] == std::vector{2});
  CHECK(seen["zooms"] == std::vector{2, 2, 2});
  CHECK(seen["pans"] == std::vector{20, 20, 20});
  CHECK(seen["pinched_zoom"] == 4);
  CHECK(seen["overflows"] == false);
}

TEST_CASE("the page of a single run works in a narrow window, with sub-pixel values") {
  const UserFolder folder;
  folder.report(
      "stereo left.png right.png --preset fast --truth truth.pfm -o map.pfm --report page.html");
  const auto seen = browse(folder, "page.html", "400,800");
  INFO(seen.dump(2));
  const float disparity = read_image(folder / "map.pfm")
                              .at<float>(seen["pixel"][1].get<int>(), seen["pixel"][0].get<int>());
  CHECK(std::stod(seen["values"][0].get<std::string>()) == Approx(disparity).margin(0.07));
  CHECK(seen["shown_at_first"].size() >= 5);
  CHECK(seen["overflows"] == false);
}
