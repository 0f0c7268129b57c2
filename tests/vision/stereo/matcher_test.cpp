// The whole pipeline, on the rendered scene and its exact disparity.

#include "catch.h"
#include "scene.h"

#include <normprod/solver/grid_solver.h>
#include <normprod/vision/disparity_errors.h>
#include <normprod/vision/stereo.h>
#include <tbb/task_arena.h>

#include <opencv2/imgproc.hpp>

using namespace normprod;

namespace {

const samples::StereoScene& scene() {
  static const samples::StereoScene rendered = samples::render_scene({321, 203});
  return rendered;
}

double bad_1(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options = {}) {
  return disparity_errors(match_stereo(left, right, options).disparity, scene().truth).bad_1;
}

std::string warnings(const cv::Mat& left, const cv::Mat& right, const StereoOptions& options = {}) {
  const StereoMatcher matcher(left, right, options);
  std::string all;
  for (const std::string& warning : matcher.findings().warnings) all += warning;
  return all;
}

cv::Mat moved(const cv::Mat& image, double down, double degrees = 0) {
  cv::Mat1d motion = cv::getRotationMatrix2D(cv::Point2f(image.cols, image.rows) / 2, degrees, 1);
  motion(1, 2) += down;
  cv::Mat result;
  cv::warpAffine(image, result, motion, image.size(), cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  return result;
}

cv::Mat converted(const cv::Mat& image, int depth, double gain, double bias = 0) {
  cv::Mat result;
  image.convertTo(result, depth, gain, bias);
  return result;
}

cv::Mat noisy(const cv::Mat& image, int seed) {
  cv::Mat noise(image.size(), CV_16SC(image.channels()));
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, 0, 2);
  cv::Mat result;
  cv::add(image, noise, result, {}, CV_8U);
  return result;
}

/// The scene with a patterned card before it.
std::array<cv::Mat, 2> with_card(cv::Rect card, int disparity) {
  cv::Mat3b pattern(card.size());
  cv::RNG(1).fill(pattern, cv::RNG::UNIFORM, 0, 256);
  cv::blur(pattern, pattern, {2, 2});
  std::array<cv::Mat, 2> pair{scene().left.clone(), scene().right.clone()};
  pattern.copyTo(pair[0](card));
  pattern.copyTo(pair[1](card - cv::Point(disparity, 0)));
  return pair;
}

}  // namespace

TEST_CASE("the map is dense, sub-pixel and the same for any thread count") {
  const auto& [left, right, truth, focal_length, baseline] = scene();
  const cv::Mat1f disparity = match_stereo(left, right).disparity;
  CHECK(cv::checkRange(disparity));
  CHECK(disparity_errors(disparity, truth).bad_1 < 2.5);
  CHECK(disparity_errors(disparity, truth).mean < 0.2);
  const auto alone =
      tbb::task_arena(1).execute([] { return match_stereo(scene().left, scene().right); });
  CHECK(cv::norm(disparity, alone.disparity, cv::NORM_INF) == 0);
  CHECK(warnings(left, right).empty());
  CHECK(bad_1(left, right, {.stride = 2, .window = 6}) < 6);
  CHECK(bad_1(left, right, {.smoothness = {.weight = 0}, .sizes = 0}) > 15);
  CHECK(bad_1(left, right, {.smoothness = {.weight = 0}}) > 1.2 * bad_1(left, right));
  CHECK(bad_1(left, right, {.smoothness = {.weight = 8, .truncation = 3}}) < 2.5);
  CHECK(bad_1(left, right, {.sizes = StereoOptions::max_sizes}) < 2.5);
}

TEST_CASE("the summary is that of the final model, whose least costs are zero") {
  const StereoMatcher matcher(scene().left, scene().right, {.window = GENERATE(8, 32)});
  const GridMrf model = matcher.model();
  const cv::Mat1b costs(static_cast<int>(model.pixels()), model.labels,
                        const_cast<std::uint8_t*>(std::get<0>(model.costs).data()));
  cv::Mat least;
  cv::reduce(costs, least, 1, cv::REDUCE_MIN);
  CHECK(cv::countNonZero(least) == 0);

  const StereoSolution solution = matcher.solve();
  const Summary& ours = solution.joint.summary;
  GridLabeling written(model.pixels());
  std::ranges::transform(matcher.finish(solution).disparity, written.begin(),
                         [](float d) { return cvRound(-d); });
  CHECK(ours.energy == energy(model, written));
  const Summary direct = solve(model, {.relative_gap = 0.01}).summary;
  CHECK(ours.relative_gap() <= 0.01);
  CHECK(ours.lower_bound <= direct.energy);
  CHECK(direct.lower_bound <= ours.energy);
  const StereoSolution warm = matcher.solve({.epsilon = 1, .max_iterations = 5});
  CHECK(disparity_errors(matcher.finish(warm).disparity, scene().truth).bad_1 < 3);
}

TEST_CASE("exposure, depth, colour and a vertical offset make little difference") {
  const auto& [left, right, truth, focal_length, baseline] = scene();
  const double limit = bad_1(left, right) + 1;
  cv::Mat grey;
  cv::cvtColor(right, grey, cv::COLOR_BGR2GRAY);
  CHECK(bad_1(left, converted(right, CV_8U, 0.4)) < limit);
  CHECK(bad_1(left, grey) < limit);
  CHECK(bad_1(converted(left, CV_16U, 16), converted(right, CV_16U, 4, 30'000)) < limit);
  CHECK(bad_1(converted(left, CV_32F, 1e-6), converted(right, CV_32F, 1e3, -5e4)) < limit);
  CHECK(bad_1(left, moved(right, 3)) < limit + 1);
  CHECK(bad_1(left, moved(right, 3), {.align = false}) > 20);
  CHECK(StereoMatcher(left, moved(right, -2.5)).findings().vertical_offset ==
        Approx(-2.5).margin(0.3));
}

TEST_CASE("the range is found, signed, with room for a small object") {
  const auto& [left, right, truth, focal_length, baseline] = scene();
  const int shift = 18;
  const cv::Range kept(shift, left.cols);
  const DisparityMap converged = match_stereo(left.colRange(kept), right.colRange(kept - shift));
  CHECK(disparity_errors(converged.disparity, truth.colRange(kept) - shift).bad_1 < 3);

  const int disparity = GENERATE(70, -30);
  const std::array pair = with_card({150, 20, 18, 18}, disparity);
  CHECK(match_stereo(pair[0], pair[1]).disparity(29, 159) == Approx(disparity).margin(1));
}

TEST_CASE("frames share their alignment until it fails, and their range for a while") {
  const cv::Mat& left = scene().left;
  StereoSequence sequence;
  const auto next = [&](const cv::Mat& right) {
    return StereoMatcher(left, right, {.sizes = 0, .sequence = &sequence}).findings();
  };
  const StereoFindings first = next(moved(scene().right, 2));
  CHECK(first.vertical_offset == Approx(2).margin(0.3));
  CHECK(next(moved(scene().right, 2.2)).vertical_offset == first.vertical_offset);
  const StereoFindings blank = next(cv::Mat::zeros(left.size(), left.type()));
  CHECK(!blank.views_match);
  CHECK(blank.range.max >= first.range.max);
  CHECK(bad_1(left, moved(scene().right, 2), {.sequence = &sequence}) ==
        bad_1(left, moved(scene().right, 2)));
  CHECK(next(moved(scene().right, -3)).vertical_offset == Approx(-3).margin(0.3));

  for (int frame = 1; frame < StereoSequence::memory; ++frame) {
    REQUIRE(next(left).range.max > first.range.max - 3);
  }
  CHECK(next(left).range.max < first.range.max / 2);
  CHECK_THROWS_WITH(
      StereoMatcher(left.rowRange(0, 9), left.rowRange(0, 9), {.sequence = &sequence}),
      ContainsSubstring("those of its sequence"));
}

TEST_CASE("in a sequence, what is still stays still, and what moves leaves no trail") {
  StereoSequence sequence;
  int frame = 0;
  const auto next = [&](cv::Rect card, int disparity) {
    const auto [left, right] = with_card(card, disparity);
    frame += 2;
    return match_stereo(noisy(left, frame), noisy(right, frame + 1),
                        {.max_disparity = 60, .sequence = &sequence})
        .disparity;
  };
  const cv::Rect before(100, 150, 40, 30);
  const cv::Rect after = before + cv::Point(110, 0);
  const cv::Mat1f first = next(before, 40);
  CHECK(cv::norm(next(before, 40), first, cv::NORM_INF) == 0);
  const cv::Mat1f last = next(after, 50);
  CHECK(disparity_errors(last(before), scene().truth(before)).bad_1 < 3);
  CHECK(disparity_errors(last(after), cv::Mat1f(after.size(), 50)).bad_1 < 5);
  CHECK(disparity_errors(last.rowRange(0, 140), first.rowRange(0, 140)).bad_1 < 0.1);
}

TEST_CASE("a slow solve hands its state on to the next frame's") {
  StereoSequence sequence;
  const auto iterations = [&] {
    const StereoMatcher matcher(scene().left, scene().right,
                                {.max_disparity = 31, .sizes = 0, .sequence = &sequence});
    return matcher.solve({.relative_gap = 3e-3}).joint.summary.iterations;
  };
  const int cold = iterations();
  CHECK(iterations() < cold);
}

TEST_CASE("a range too wide for the node network is matched at half the size") {
  const int shift = 300;
  std::array<cv::Mat, 2> pair;
  cv::copyMakeBorder(scene().left, pair[0], 0, 0, shift, 0, cv::BORDER_CONSTANT);
  cv::copyMakeBorder(scene().right, pair[1], 0, 0, 0, shift, cv::BORDER_CONSTANT);
  const cv::Mat1f disparity = match_stereo(pair[0], pair[1], {.max_disparity = 340}).disparity;
  const cv::Range seen(40, scene().truth.cols);
  CHECK(disparity_errors(disparity.colRange(seen + shift) - shift, scene().truth.colRange(seen))
            .bad_1 < 4);
}

TEST_CASE("a faulty pair gets a warning that says what to do") {
  const auto& [left, right, truth, focal_length, baseline] = scene();
  CHECK_THAT(warnings(right, left), ContainsSubstring("swap"));
  CHECK_THAT(warnings(right, left, {.max_disparity = 40}), ContainsSubstring("swap"));
  CHECK_THAT(warnings(left, right, {.max_disparity = 15}), ContainsSubstring("too small"));
  CHECK(warnings(left, right, {.max_disparity = 31}).empty());
  CHECK_THAT(warnings(left, moved(right, 40, 8)), ContainsSubstring("not rectified"));
  CHECK(warnings(left, left).empty());
  CHECK_THAT(warnings(left.t(), right.t()), ContainsSubstring("above the other"));

  const std::array blank{noisy(cv::Mat1b(left.size(), 200), 1),
                         noisy(cv::Mat1b(left.size(), 200), 2)};
  CHECK_THAT(warnings(blank[0], blank[1]), ContainsSubstring("blank"));
  CHECK(StereoMatcher(blank[0], blank[1]).findings().vertical_offset == 0);
  CHECK(cv::mean(match_stereo(blank[0], blank[1], {.confidence = true}).confidence)[0] < 0.3);
}

TEST_CASE("confidence is a probability, and only NaN and transparent ones are blank") {
  const auto& [left, right, truth, focal_length, baseline] = scene();
  const DisparityMap map = match_stereo(left, right, {.confidence = true});
  CHECK(cv::checkRange(map.confidence, true, nullptr, 0, 1.0001));
  const cv::Mat wrong = cv::abs(map.disparity - truth) > 1;
  const cv::Mat sure = map.confidence > cv::mean(map.confidence)[0];
  const double share_right = 1 - disparity_errors(map.disparity, truth).bad_2 / 100;
  CHECK(cv::mean(map.confidence)[0] == Approx(share_right).margin(0.02));
  CHECK(cv::countNonZero(wrong & sure) < 0.1 * cv::countNonZero(wrong));

  cv::Mat4f holed;
  cv::cvtColor(converted(left, CV_32F, 1), holed, cv::COLOR_BGR2BGRA);
  holed(5, 6)[1] = NAN;
  holed(7, 8)[3] = 0;
  holed(9, 9) = {0, 0, 0, 1};
  const cv::Mat1f disparity = match_stereo(holed, right).disparity;
  CHECK(cv::countNonZero(disparity == INFINITY) == 2);
  CHECK(std::isinf(disparity(5, 6)));
  CHECK(std::isinf(disparity(7, 8)));
}

TEST_CASE("bands leave no seams, and what cannot fit is refused") {
  const auto& [left, right, truth, focal_length, baseline] = scene();
  const StereoMatcher matcher(left, right,
                              {.max_disparity = 199, .window = 100, .max_memory = 130'000'000});
  const StereoSolution solution = matcher.solve();
  CHECK(solution.joint.models > 1);
  CHECK_THAT(solution.description, ContainsSubstring("band"));
  const cv::Mat1f whole =
      match_stereo(left, right, {.max_disparity = 199, .window = 100}).disparity;
  CHECK(disparity_errors(matcher.finish(solution).disparity, whole).bad_1 < 0.3);
  CHECK_THROWS_WITH(match_stereo(left, right, {.max_memory = 1'000'000}), ContainsSubstring("MB"));
}

TEST_CASE("an interruption at any point still gives a usable map") {
  const double stop_at = GENERATE(0.0, 0.3, 0.7);
  const Progress progress([&](double share) { return share < stop_at; });
  const StereoMatcher matcher(scene().left, scene().right, {.sizes = 2}, progress.part(0, 0.6));
  const StereoSolution solution = matcher.solve({.relative_gap = 0}, progress.part(0.6, 1));
  CHECK(solution.joint.summary.stop_reason == StopReason::interrupted);
  CHECK(disparity_errors(matcher.finish(solution).disparity, scene().truth).bad_2 < 10);
}

TEST_CASE("tiny, blank and random pairs give a dense map within the range") {
  cv::RNG random(3);
  for (const cv::Size size :
       {cv::Size(1, 1), {9, 1}, {1, 9}, {2, 2}, {33, 7}, {70, 66}, {1500, 2}}) {
    for (const int levels : {1, 256}) {
      CAPTURE(size, levels);
      std::array pair{cv::Mat1b(size), cv::Mat1b(size)};
      for (cv::Mat1b& image : pair) random.fill(image, cv::RNG::UNIFORM, 0, levels);
      for (const StereoOptions& options : std::vector<StereoOptions>{
               {.confidence = true},
               {.min_disparity = -1'000'000'000, .max_disparity = 2'000'000'000, .window = 3},
               {.max_disparity = 0, .sizes = 3, .stride = 3},
               {.sizes = 0, .stride = 16, .confidence = true}}) {
        const StereoMatcher matcher(pair[0], pair[1], options);
        const cv::Mat1f disparity = matcher.finish(matcher.solve()).disparity;
        const DisparityRange range = matcher.findings().range;
        CHECK(disparity.size() == size);
        CHECK(cv::checkRange(disparity, true, nullptr, range.min, range.max + 1e-3));
      }
    }
  }
}

TEST_CASE("bad options and images are named") {
  const cv::Mat1b image(4, 4, 1);
  const auto refuses = [&](const StereoOptions& options, const std::string& cause) {
    CHECK_THROWS_WITH(match_stereo(image, image, options), ContainsSubstring(cause));
  };
  refuses({.min_disparity = 3, .max_disparity = 2}, "empty");
  refuses({.min_disparity = 30, .max_disparity = 40}, "outside");
  refuses({.sizes = 5}, "sizes");
  refuses({.stride = 0}, "stride");
  CHECK_THROWS_WITH(match_stereo(image, cv::Mat1b(4, 5)), ContainsSubstring("size"));
}
