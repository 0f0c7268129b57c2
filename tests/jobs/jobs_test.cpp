// The jobs as a second front end would use them: arrays in, arrays out.

#include <normprod/core/errors.h>
#include <normprod/jobs/config.h>
#include <normprod/jobs/denoise.h>
#include <normprod/jobs/memory.h>
#include <normprod/jobs/solve.h>
#include <normprod/jobs/stereo.h>

#include "catch.h"
#include "scratch_folder.h"

#include <opencv2/core.hpp>

using namespace normprod;
using namespace normprod::jobs;

namespace {

cv::Mat1b texture(cv::Size size) {
  cv::Mat1b image(size);
  cv::RNG(1).fill(image, cv::RNG::NORMAL, 128, 25);
  return image;
}

StereoInputs shifted_pair(cv::Size size) {
  const cv::Mat1b wide = texture(size + cv::Size(5, 0));
  return {wide.colRange(0, size.width).clone(), wide.colRange(5, size.width + 5).clone()};
}

}  // namespace

TEST_CASE("a stereo job takes a preset by name, masks its map, and measures it") {
  StereoInputs inputs = shifted_pair({96, 64});
  inputs.truth = cv::Mat1f(64, 96, 5.0F);
  inputs.mask = cv::Mat4b(64, 96, {9, 9, 9, 255});
  inputs.mask.rowRange(0, 8).setTo(cv::Scalar(0, 0, 0, 255));
  inputs.mask.rowRange(8, 16).setTo(cv::Scalar(9, 9, 9, 0));
  StereoJob job(inputs, Settings(stereo_vocabulary()).give("preset", "fast").give("window", "5"));
  const Report report = job.run();
  CHECK(report.settings.at("stride") == Value(std::int64_t{3}));
  CHECK(report.settings.at("window") == Value(std::int64_t{5}));
  CHECK(cv::countNonZero(job.disparity().values == INFINITY) == 16 * 96);
  CHECK(report.errors.front().value == Approx(25).margin(1));
}

TEST_CASE("messages spell options as the front end does, and say which input is at fault") {
  Vocabulary shouting = stereo_vocabulary();
  shouting.spell = [](std::string_view name) { return std::string(name) + '!'; };
  CHECK_THROWS_WITH(Settings(shouting).give("gap", "-1"), ContainsSubstring("gap! is '-1'"));
  CHECK_THROWS_WITH(Settings(shouting).give("wieght", "1"), ContainsSubstring("mean weight!?"));
  CHECK_THROWS_WITH(StereoJob(shifted_pair({9, 9}), Settings(shouting).give("depth", "yes")),
                    ContainsSubstring("cameras' calibration!"));
  CHECK_THROWS_MATCHES(
      DenoiseJob({texture({9, 9}), texture({8, 9})}, Settings(denoise_vocabulary())), InvalidInput,
      Catch::Predicate<InvalidInput>(
          [](const InvalidInput& error) { return error.input() == "mask"; }));
}

TEST_CASE("asking for pictures changes no figure, even where memory splits the job") {
  const auto figures = [](Job&& job) {
    const Report report = job.run();
    CHECK(job.pictures().has_value() == job.settings().wants_pictures);
    CHECK_THAT(report.model, ContainsSubstring("independent models"));
    return std::tuple(report.model, report.summary.energy, report.summary.lower_bound);
  };
  const auto check = [&](Settings settings, const auto& make) {
    const auto plain = figures(make(settings));
    settings.wants_pictures = true;
    CHECK(figures(make(settings)) == plain);
  };
  check(Settings(stereo_vocabulary()).give("max-memory", "80M"), [](const Settings& settings) {
    return StereoJob(shifted_pair({400, 500}), settings);
  });
  check(Settings(denoise_vocabulary()).give("max-memory", "74M").give("preset", "fast"),
        [](const Settings& settings) {
          return DenoiseJob({texture({300, 300})}, settings);
        });
}

TEST_CASE("every job hands its time limit to the solver") {
  const auto stop_of = [](Job&& job) { return name(job.run().summary.stop_reason); };
  const auto hurried = [](const Vocabulary& vocabulary) {
    return Settings(vocabulary).give("time-limit", "0").give("epsilon", "1");
  };
  const cv::Mat1b costs = texture({20 * 4, 20});
  const PairwiseInputs grid{{{20, 20, 4}, std::span<const std::uint8_t>(costs[0], costs.total())}};
  const FactorGraph graph = to_factor_graph({20, 20, 4, grid.costs.numbers, {.weight = 20}});
  CHECK(stop_of(StereoJob(shifted_pair({96, 64}), hurried(stereo_vocabulary()))) == "time");
  CHECK(stop_of(DenoiseJob({texture({64, 64})}, hurried(denoise_vocabulary()))) == "time");
  CHECK(stop_of(PairwiseJob(grid, hurried(solve_vocabulary()))) == "time");
  CHECK(stop_of(GraphJob({graph}, hurried(solve_vocabulary()))) == "time");
}

TEST_CASE("each run of a comparison comes with settings that repeat it") {
  const DenoiseInputs inputs{texture({48, 48})};
  Settings settings(denoise_vocabulary(), true);
  const Comparison comparison = DenoiseJob(inputs, settings.give("epsilon", "0, 2")).compare();
  REQUIRE(comparison.runs.size() == 2);
  for (int k = 0; k < 2; ++k) {
    const Summary alone = DenoiseJob(inputs, comparison.settings[k]).run().summary;
    CHECK(alone.epsilon == 2 * k);
    CHECK(alone.lower_bound == comparison.runs[k].summary.lower_bound);
  }
}

TEST_CASE("a comparison keeps a model that the user has chosen") {
  const auto falls_back = [](const char* name, const char* value) {
    const Settings settings = Settings(stereo_vocabulary(), true).give(name, value);
    return StereoJob(shifted_pair({96, 64}), settings).compare().default_result.has_value();
  };
  CHECK(falls_back("max-disparity", "40"));
  CHECK_FALSE(falls_back("weight", "1"));
  CHECK_FALSE(falls_back("preset", "fast"));
  CHECK_FALSE(falls_back("epsilon", "0,1"));
}

TEST_CASE("the ladder follows the scale of the model, and ends on a melted result") {
  const auto ladder = [](double scale) {
    cv::Mat1f costs;
    texture({30 * 6, 30}).convertTo(costs, CV_32F, scale);
    Settings settings(solve_vocabulary(), true);
    settings.give("weight", std::to_string(20 * scale)).give("max-iterations", "10");
    const PairwiseInputs inputs{{{30, 30, 6}, std::span<const float>(costs[0], costs.total())}};
    std::vector<double> epsilons;
    double before = -1;
    for (const Report& run : PairwiseJob(inputs, settings).compare().runs) {
      const double change = run.change.value_or(Report::Change{}).percent;
      CHECK(change > before);
      before = change;
      epsilons.push_back(run.summary.epsilon / scale);
    }
    CHECK(before > 30);
    return epsilons;
  };
  const std::vector<double> usual = ladder(1);
  CHECK(usual.size() >= 3);
  for (const double scale : {1e-4, 1e5}) CHECK_THAT(ladder(scale), Catch::Approx(usual));
}

TEST_CASE("in a comparison the uncertainty is none at ε = 0, and grows with ε") {
  const auto check = [](const Vocabulary& vocabulary, const auto& make) {
    Settings settings = Settings(vocabulary, true).give("epsilon", "0,1,100");
    settings.wants_pictures = true;
    const std::vector<Pictures> drawn = make(settings).compare().pictures;
    const auto doubt = [&](int run) { return cv::mean(drawn.at(run).uncertainty.values)[0]; };
    CHECK(doubt(0) == 0);
    CHECK(doubt(2) > doubt(1));
  };
  check(stereo_vocabulary(), [](auto& settings) {
    return StereoJob(shifted_pair({96, 64}), settings);
  });
  check(denoise_vocabulary(), [](auto& settings) {
    return DenoiseJob({texture({48, 48})}, settings);
  });
}

TEST_CASE("an interrupted pair has a result only if all of it was matched") {
  const auto run = [](const char* memory, const char* sizes) {
    const Settings settings = Settings(stereo_vocabulary())
                                  .give("max-memory", memory)
                                  .give("sizes", sizes)
                                  .give("max-disparity", "100");
    return StereoJob(shifted_pair({400, 500}), settings).run(Progress::already_stopped());
  };
  CHECK(run("2G", "0").summary.stop_reason == StopReason::interrupted);
  CHECK(run("110M", "1").summary.stop_reason == StopReason::interrupted);
  CHECK_THROWS_WITH(run("110M", "0"), ContainsSubstring("no result"));
}

TEST_CASE("stereo counts NaN pixels, and says when it cuts a range") {
  StereoInputs inputs = shifted_pair({96, 64});
  inputs.left.convertTo(inputs.left, CV_32F);
  inputs.left(cv::Rect(10, 10, 3, 4)).setTo(NAN);
  const Report report =
      StereoJob(inputs, Settings(stereo_vocabulary()).give("max-disparity", "500")).run();
  REQUIRE(report.warnings.size() == 2);
  CHECK_THAT(report.warnings[0], ContainsSubstring("left view is NaN or infinite at 12 of"));
  CHECK_THAT(report.warnings[1], ContainsSubstring("cut to the images' width of 96 px: 0 to 95"));
}

TEST_CASE("stereo's pictures show nothing that is masked or transparent, in either view") {
  StereoInputs inputs = shifted_pair({96, 64});
  const cv::Rect masked(40, 10, 20, 20);
  const cv::Rect transparent(10, 40, 20, 20);
  const cv::Mat1b opaque(64, 96, 255);
  inputs.mask = opaque.clone();
  inputs.mask(masked) = 0;
  cv::Mat alpha = opaque.clone();
  alpha(transparent) = 0;
  for (cv::Mat* view : {&inputs.left, &inputs.right}) cv::merge(std::vector{*view, alpha}, *view);
  Settings settings(stereo_vocabulary());
  settings.wants_pictures = true;
  StereoJob job(inputs, settings);
  job.run();
  const std::vector<Picture> shown = job.pictures().value().inputs;
  for (const int view : {0, 1}) {
    CHECK(cv::norm(shown[view].values(masked - cv::Point(5 * view, 0))) == 0);
    CHECK(cv::norm(shown[view].values(transparent)) == 0);
    CHECK(cv::norm(shown[view].values.row(0), (view == 0 ? inputs.left : inputs.right).row(0)) ==
          0);
  }
}

TEST_CASE("a config file may switch an on|off option like any other switch") {
  Settings settings(stereo_vocabulary());
  apply_config(TextFile("a.ini", "contrast = false\npolish\nalign = Yes\n"),
               {&stereo_vocabulary(), 1}, settings);
  CHECK(settings.text("contrast") == "off");
  CHECK(settings.text("polish") == "on");
  CHECK(settings.text("align") == "on");
}

TEST_CASE("stereo's presets of version 0.1.0 still open as config files") {
  const auto opened = [](const std::string& lines) {
    Settings settings(stereo_vocabulary());
    apply_config(TextFile("a.ini", "[stereo]\n" + lines), {&stereo_vocabulary(), 1}, settings);
    return settings;
  };
  const Settings plain =
      opened("contrast = off\nweight = 8\npasses = none\nplanes = off\nmedian = 0\n");
  CHECK(plain.text("sizes") == "0");
  CHECK(plain.text("weight") == "8");
  const Settings fast = opened("passes = 4\nstride = 4\nwindow = 8\nmedian = 2\nfinish\n");
  CHECK(!fast.has("sizes"));
  CHECK(fast.text("stride") == "4");
}

TEST_CASE("a control group's limit is found wherever the process sits") {
  const ScratchFolder root;
  const auto write = [&](const std::string& name, const char* text) {
    std::filesystem::create_directories((root / name).parent_path());
    root.write(name, text);
  };
  CHECK(control_group_limit(root.path()) == std::numeric_limits<std::size_t>::max());
  write("proc/self/mountinfo",
        "30 23 0:26 / /sys/two rw shared:4 - cgroup2 cgroup2 rw\n"
        "36 32 0:33 /docker/1 /sys/one rw - cgroup cgroup rw,cpu,memory\n");
  write("sys/two/slurm/job/memory.max", "3000\n");
  write("sys/two/slurm/job/step/memory.max", "max\n");
  write("sys/two/other/memory.max", "1\n");
  write("sys/one/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/one/service/memory.limit_in_bytes", "2000\n");
  write("proc/self/cgroup", "0::/slurm/job/step\n");
  CHECK(control_group_limit(root.path()) == 3000);
  write("proc/self/cgroup", "5:pids:/other\n4:cpu,memory:/docker/1/service\n0::/\n");
  CHECK(control_group_limit(root.path()) == 2000);
}
