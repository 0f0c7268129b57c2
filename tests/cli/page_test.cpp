// The page in Chromium, as a reader works it.

#include "browser.h"
#include "catch.h"
#include "program.h"

#include <fmt/core.h>
#include <normprod/io/image.h>

#include <set>

using namespace normprod;
using Json = nlohmann::json;

namespace {

const std::string model = "solve costs.npy --weight 20 --truncation 2 --max-iterations 5";
const std::string three_runs =
    "compare " + model + " --epsilon 0,10,30 --truth true-labels.npy -o page.html";
const Browser::Device phone{.width = 360, .height = 640, .touch = true};

std::string text(Browser& browser, const std::string& selector, int index = 0) {
  return browser.each(selector).at(index);
}

cv::Point pixel_read(Browser& browser) {
  const Json numbers = browser.each("#place", R"(e.innerText.match(/\d+/g).map(Number))").at(0);
  return {numbers.at(0).get<int>(), numbers.at(1).get<int>()};
}

/// The pixel of the first picture that lies under its ring, by the layout alone.
cv::Point pixel_ringed(Browser& browser) {
  const Json at = browser.evaluate(R"({
    const view = document.querySelector(".view"), canvas = view.querySelector("canvas");
    const ring = getComputedStyle(view, "::after");
    const [outer, inner] = [view, canvas].map((e) => e.getBoundingClientRect());
    [Math.floor((outer.x + parseFloat(ring.left) - inner.x) / inner.width * canvas.width),
     Math.floor((outer.y + parseFloat(ring.top) - inner.y) / inner.height * canvas.height)] })");
  return {at[0].get<int>(), at[1].get<int>()};
}

Json panels_shown(Browser& browser) {
  return browser.evaluate(R"([...document.querySelectorAll(".panel")].flatMap(
    (e, k) => (e.checkVisibility({visibilityProperty: true}) ? [k] : [])))");
}

/// Of each picture from its view's left edge.
Json offsets(Browser& browser) {
  return browser.each(
      ".view canvas",
      "Math.round(e.getBoundingClientRect().x - e.parentNode.getBoundingClientRect().x)");
}

/// The text of each that reaches past the window's side, or past its own box.
Json cut_off(Browser& browser, const std::string& selector) {
  Json texts = browser.each(selector,
                            "e.getBoundingClientRect().right > innerWidth || e.scrollWidth > "
                            "e.clientWidth + 1 ? e.innerText : null");
  REQUIRE_FALSE(texts.empty());
  texts.erase(std::remove(texts.begin(), texts.end(), nullptr), texts.end());
  return texts;
}

}  // namespace

TEST_CASE("a comparison shows its results' values, to the mouse and the keyboard") {
  const UserFolder folder;
  const Json runs = folder.report(three_runs)["runs"];
  folder.report(model + " --epsilon 30 -o hot.tif");
  const cv::Mat_<int> hot = read_image(folder / "hot.tif");
  Browser browser(folder / "page.html", {});
  CHECK(panels_shown(browser) == Json{0, 1, 2, 3});
  CHECK(browser.each(".panel:has(mark) figcaption b").size() == 1);
  CHECK_THAT(text(browser, ".verdict"),
             ContainsSubstring(text(browser, ".panel:has(mark) figcaption b") + " is best"));

  // The reading follows the layer, and the ring stays on its pixel.
  browser.move_mouse(browser.place(".view", {0.3, 0.4}));
  const cv::Point pixel = pixel_read(browser);
  CHECK(text(browser, ".readings b", 2) == std::to_string(hot(pixel)));
  const int truth = std::stoi(text(browser, ".readings b", 3));
  std::set<Json> pictures;
  for (const char* layer : {"result", "uncertainty", "difference", "error"}) {
    browser.evaluate(fmt::format("document.querySelector('button[data-layer={}]').click()", layer));
    pictures.insert(browser.each(".view canvas", "e.toDataURL()").at(2));
  }
  CHECK(pictures.size() == 4);
  CHECK(text(browser, ".readings b", 2) == std::to_string(std::abs(hot(pixel) - truth)));
  CHECK(text(browser, ".readings span", 2) ==
        fmt::format("{:.1f}% are off", runs[2]["errors"]["wrong_labels"].get<double>()));
  CHECK_THAT(text(browser, "[data-plane=truth] .legend"), ContainsSubstring("Truth"));
  browser.click("button[data-layer=difference]");
  CHECK(text(browser, ".readings span") == "0.0% differ");
  browser.click("#zoom-in");
  browser.press("+");
  CHECK(text(browser, "#zoom-fit") == "4×");
  CHECK(pixel_read(browser) == pixel);
  CHECK(pixel_ringed(browser) == pixel);

  // A drag goes on past the panel's edge, and moves every picture.
  const int before = offsets(browser)[0];
  const Browser::Point from = browser.place(".view", {0.95, 0.5});
  browser.drag(from, {from.x + 100, from.y});
  CHECK(offsets(browser) == Json(4, before + 100));
  browser.press("d");
  CHECK(offsets(browser)[0] < before + 100);
  browser.press("ArrowUp", true);
  const cv::Point ringed = pixel_read(browser);
  browser.press("ArrowRight", true);
  CHECK(pixel_read(browser) == ringed + cv::Point(1, 0));
  CHECK(pixel_ringed(browser) == ringed + cv::Point(1, 0));

  browser.click("button[data-layer=result]");
  browser.press("ArrowRight");
  CHECK(panels_shown(browser) == Json{1});
  browser.press("ArrowRight");
  CHECK(text(browser, ".current .readings b") == std::to_string(hot(pixel_read(browser))));
  browser.click(browser.place("#flip", {0.01, 0.5}));
  CHECK(panels_shown(browser) == Json{0});
  browser.click("#swap");
  CHECK(panels_shown(browser) == Json{2});
  browser.press("x");
  CHECK(panels_shown(browser) == Json{0});
  browser.press("Escape");
  browser.click("h1");
  browser.press("ArrowRight");
  CHECK(panels_shown(browser) == Json{0, 1, 2, 3});
}

TEST_CASE("a comparison fits a phone, and answers to fingers") {
  const UserFolder folder;
  folder.report(three_runs);
  Browser browser(folder / "page.html", phone);
  for (const Json& side :
       browser.each(".toolbar button", "Math.min(e.offsetWidth, e.offsetHeight)")) {
    CHECK(side >= 44);
  }
  CHECK(browser.each(".for-touch", "e.checkVisibility()") == Json{true});
  browser.click("button[data-layer=error]");
  browser.click(".view");
  CHECK(pixel_read(browser) == pixel_ringed(browser));
  CHECK(browser.each("#place", "e.getBoundingClientRect().bottom <= innerHeight") == Json{true});
  CHECK(cut_off(browser, "html, .choices, figcaption, .readings") == Json::array());

  const auto at = [&](double x) { return browser.place(".view", {x, 0.5}); };
  browser.swipe({{at(0.35), at(0.2)}, {at(0.65), at(0.8)}});
  CHECK(text(browser, "#zoom-fit") == "2×");
  const int before = offsets(browser)[0];
  browser.swipe({{at(0.3), {at(0.3).x + 40, at(0.3).y}}});
  CHECK(offsets(browser)[3].get<int>() == Approx(before + 40).margin(1));
}

TEST_CASE("on paper a comparison is light and whole, and has no controls") {
  const UserFolder folder;
  folder.report(three_runs);
  constexpr int a4_text_width = 703;
  Browser browser(folder / "page.html", {.width = a4_text_width, .dark = true});
  const auto ink = [&] { return browser.each("h1", "getComputedStyle(e).color").at(0); };
  CHECK(ink() == "rgb(230, 234, 239)");
  browser.click("button[data-layout=flip]");
  const Json dark{{"name", "prefers-color-scheme"}, {"value", "dark"}};
  browser.call("Emulation.setEmulatedMedia",
               {{"media", "print"}, {"features", Json::array({dark})}});
  CHECK(ink() == "rgb(27, 33, 41)");
  CHECK(panels_shown(browser) == Json{0, 1, 2, 3});
  CHECK(browser.each("#swap, #zoom-in, #flip, #legend", "e.checkVisibility()") ==
        Json{false, true, false, false});
  CHECK(cut_off(browser, "html, .scrolls, figcaption") == Json::array());
}

TEST_CASE("the page of a single run has sub-pixel values, and one share of errors") {
  const UserFolder folder;
  const Json report = folder.report(
      "stereo left.png right.png --preset fast --min-confidence 0.2 --truth truth.pfm -o map.pfm "
      "--report page.html");
  Browser browser(folder / "page.html", {.width = 400, .height = 800});
  browser.move_mouse(browser.place(".view", {0.5, 0.9}));
  CHECK(std::stod(text(browser, ".readings b")) ==
        Approx(read_image(folder / "map.pfm").at<float>(pixel_read(browser))).margin(0.07));
  CHECK(text(browser, "[data-layer=error] .readings span") ==
        fmt::format("{:.1f}% are off by over 2 px or have no value",
                    report["errors"]["bad_2"].get<double>()));
  CHECK(panels_shown(browser).size() == 6);
  CHECK(cut_off(browser, "html, figcaption, .readings") == Json::array());
}
