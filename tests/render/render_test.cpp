#include "catch.h"

#include <normprod/render/page.h>
#include <normprod/render/sheet.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

using namespace normprod;

namespace {

Report run(double epsilon, double energy, double bound) {
  return {.summary = {.energy = energy,
                      .lower_bound = bound,
                      .iterations = 1,
                      .epsilon = epsilon,
                      .trace = {{1, 0.5, energy, bound, epsilon}}},
          .command = "solve"};
}

Pictures flat(float value, cv::Size size = {40, 30}) {
  return {.result = {"Depth", cv::Mat(size, CV_32F, value), Look::quantity}};
}

int count_colour(const cv::Mat& image, const cv::Scalar& colour) {
  cv::Mat found;
  cv::inRange(image, colour, colour, found);
  return cv::countNonZero(found);
}

const cv::Scalar first_of_viridis{84, 1, 68};
const cv::Scalar last_of_viridis{37, 231, 253};

}  // namespace

TEST_CASE("the JSON report is strict, whatever the figures and file names") {
  Report report = run(0, 0, -INFINITY);
  report.inputs = {"\xFF\"\n.npy"};
  report.errors = {{"psnr", "PSNR", NAN}};
  const auto json = nlohmann::json::parse(json_report(report));
  CHECK(json["format_version"] == 1);
  CHECK(json["energy"] == 0);
  CHECK(json.at("lower_bound").is_null());
  CHECK(json.at("relative_gap").is_null());
  CHECK(json["errors"].at("psnr").is_null());
  CHECK(json["inputs"][0] == "\uFFFD\"\n.npy");
  CHECK_FALSE(json.contains("expected_energy"));
}

TEST_CASE("rounding for the reader never flatters the bound or the gap") {
  CHECK_THAT(text_summary(run(0, 1'234'568, 1'234'567.9)),
             ContainsSubstring("Energy 1,234,568, lower bound 1,234,567, gap 8.1e-06%"));
  CHECK_THAT(text_summary(run(0, -1, -1.00000001)), ContainsSubstring("lower bound -1.000001,"));
}

TEST_CASE("the table marks the best of each column, and nothing where all agree") {
  std::vector runs{run(0, 10, 7), run(1, 12, 8)};
  runs[0].errors = {{"psnr", "PSNR", 30, "dB", true}};
  runs[1].errors = {{"psnr", "PSNR", 31, "dB", true}};
  CHECK(
      text_table(runs) ==
      "setting energy  lower bound    gap  iterations        stop  solver time      PSNR\n"
      "ε = 0       10*           7    30%*          1  iterations      0.000 s  30.00 dB\n"
      "ε = 1       12            8* 33.4%           1  iterations      0.000 s  31.00 dB*\n"
      "* the best in its column\n"
      "ε = 1 is best by PSNR (31.00 dB), measured against the truth. As ε rises from 0 to 1, that "
      "figure goes from 30.00 dB to 31.00 dB.\n");
}

TEST_CASE("above ε = 0 the gap that is shown is that of the free energy") {
  std::vector runs{run(0, 10, 9), run(1, 100, 9)};
  runs[1].summary.free_energy = 5;
  runs[1].summary.free_energy_bound = 4;
  runs[1].summary.expected_energy = 50;
  for (const std::string& shown :
       {text_table(runs), html_page(runs, std::vector{flat(1), flat(2)})}) {
    CHECK_THAT(shown, ContainsSubstring("free-energy gap") && ContainsSubstring(" 2%"));
    CHECK_THAT(shown, !ContainsSubstring("91%"));
    CHECK_THAT(shown, ContainsSubstring("ε = 0 is best by energy (10)"));
  }
}

TEST_CASE("a missing value counts as apart, but only where the reference has one") {
  const cv::Mat1f values({1, 5}, {1, 9, INFINITY, 9, NAN});
  const cv::Mat1f reference({1, 5}, {3, 9, 9, 1, INFINITY});
  CHECK(percent_apart(values, reference, 2) == 50);
}

TEST_CASE("each entropy has its own time plots, and the residual's ends on the last one") {
  std::vector runs{run(1, 2, 1), run(1, 2, 1)};
  runs[0].summary.trace = {{1, 0.1, 2, 1, 1, 0.5}, {2, 0.2, 2, 1, 1, 0.5}};
  runs[0].summary.residual = 1e-8;
  runs[1].entropy = Entropy::bethe;
  CHECK_THAT(html_page(runs, {}), ContainsSubstring("Energy and lower bound, under trw") &&
                                      ContainsSubstring("Energy and lower bound, under bethe") &&
                                      ContainsSubstring(">1e-08<"));
}

TEST_CASE("a coloured map keeps its size, greys what has no value, and adds a legend") {
  cv::Mat_<float> values(20, 300, 5.F);
  values(0, 0) = -3;
  values(0, 1) = INFINITY;
  const cv::Mat image = with_legend({"Disparity", values, Look::quantity, "px"});
  CHECK(image.cols == 300);
  CHECK(count_colour(image.rowRange(0, 20), first_of_viridis) == 1);
  CHECK(count_colour(image.rowRange(0, 20), last_of_viridis) == 20 * 300 - 2);
  CHECK(image.at<cv::Vec3b>(0, 1) == cv::Vec3b(128, 128, 128));
  CHECK(count_colour(image.rowRange(20, image.rows), first_of_viridis) > 0);
}

TEST_CASE("a sheet has a full-size panel for each run, on one scale") {
  const cv::Mat sheet = contact_sheet(std::vector{run(0, 2, 1), run(1, 2, 1), run(2, 2, 1)},
                                      std::vector{flat(1), flat(2), flat(1)});
  CHECK(count_colour(sheet, first_of_viridis) / (40 * 30) == 2);
  CHECK(count_colour(sheet, last_of_viridis) / (40 * 30) == 1);
}

TEST_CASE("the user's text stays text on the page") {
  const std::string text = "</title><b id='x'>\"{}&";
  Report report = run(0, 2, 1);
  report.model = report.command_line = text;
  report.inputs = report.warnings = report.findings = {text};
  report.settings = {{"mask", text}};
  const std::string html = html_page({&report, 1}, std::vector{flat(1)});
  CHECK_THAT(html, !ContainsSubstring("<b id="));
  CHECK_THAT(html, ContainsSubstring("&#60;b id=&#39;x&#39;&#62;&#34;{}&#38;"));
}

TEST_CASE("odd figures and pictures put no NaN into the page") {
  const double energy = GENERATE(0.0, 1e100, -1e-300, HUGE_VAL);
  const float value = GENERATE(0.F, NAN, 3e38F);
  const std::vector runs{run(0, energy, std::min(energy, 1e100)), run(1, energy, -INFINITY)};
  const std::vector pictures{flat(value, {1, 1}), flat(value, {1, 1})};
  const std::string html = html_page(runs, pictures);
  for (const char* word : {"nan,", ",nan", "\"nan", "inf,", ",inf", "\"inf"}) {
    CHECK_THAT(html, !ContainsSubstring(word));
  }
  CHECK_FALSE(contact_sheet(runs, pictures).empty());
}
