// Measures `normprod stereo` beside OpenCV's SGBM on a data set; docs/stereo.md says how.

#include "cli/command_line.h"
#include "commands/run.h"

#include <fmt/core.h>
#include <normprod/io/disparity_file.h>
#include <normprod/io/image.h>
#include <normprod/vision/disparity_errors.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>
#include <set>

namespace {

using namespace normprod;
using Words = std::vector<std::string>;
namespace fs = std::filesystem;

/// The settings with the least bad-2 error that a search found for each data set.
struct Sgbm {
  int mode;
  bool colour;
  int block, p1, p2, prefilter_cap, uniqueness, speckle_window, speckle_range;
};
constexpr int hh = cv::StereoSGBM::MODE_HH;
constexpr int three_way = cv::StereoSGBM::MODE_SGBM_3WAY;
constexpr Sgbm for_v2{three_way, false, 1, 16, 32, 15, 0, 100, 1};
constexpr Sgbm for_2006{hh, true, 3, 108, 216, 31, 10, 300, 2};
constexpr Sgbm for_2014{hh, true, 3, 108, 432, 63, 10, 100, 1};
constexpr Sgbm for_kitti{three_way, false, 7, 784, 6272, 31, 0, 300, 2};

struct Scene {
  std::string name;
  Path left, right, truth;
  double truth_scale;
  Sgbm sgbm;
};

std::vector<Scene> scenes_in(const Path& root) {
  std::set<Path> paths{root};
  for (const Path& path : fs::recursive_directory_iterator(root)) paths.insert(path);
  std::vector<Scene> scenes;
  for (const Path& at : paths) {
    const std::string name = at.filename();
    const double v2_scale = name == "tsukuba" ? 16 : name == "venus" ? 8 : 4;
    const Path kitti = at.parent_path().parent_path();
    const bool is_eth3d = fs::exists(at / "im0.png") && read_image(at / "im0.png").channels() == 1;
    for (const Scene& scene : std::initializer_list<Scene>{
             {name, at / "imL.png", at / "imR.png", at / "groundtruth.png", v2_scale, for_v2},
             {name, at / "view1.png", at / "view5.png", at / "disp1.png", 3, for_2006},
             {name, at / "im0.png", at / "im1.png", at / "disp0GT.pfm", 1,
              is_eth3d ? for_kitti : for_2014},
             {name, at / "left.png", at / "right.png", at / "truth.pfm", 1, for_2014},
             {name, at / "left.png", at / "right.png", at / "disp_noc.png", 256, for_kitti},
             {name, at, kitti / "image_3" / name, kitti / "disp_noc_0" / name, 256, for_kitti}}) {
      const bool is_left = scene.left != at || at.parent_path().filename() == "image_2";
      if (is_left && fs::is_regular_file(scene.truth)) scenes.push_back(scene);
    }
  }
  if (scenes.empty()) throw FileError(root, "it holds no pair with its true disparity");
  return scenes;
}

struct Score {
  double bad_2 = 0;
  double seconds = INFINITY;
};

/// Each hole takes the lesser of the disparities beside it.
void fill_holes(cv::Mat1f& disparity) {
  for (int y = 0; y < disparity.rows; ++y) {
    float* const row = disparity[y];
    float* const end = row + disparity.cols;
    for (float* hole = row; hole != end;) {
      hole = std::find_if(hole, end, [](float value) { return value < 0; });
      float* after = std::find_if(hole, end, [](float value) { return value >= 0; });
      std::fill(hole, after,
                std::min(hole > row ? hole[-1] : INFINITY, after < end ? *after : INFINITY));
      hole = after;
    }
  }
}

/// The images are padded, so that SGBM loses no band on the left.
Score run_sgbm(const Scene& scene, const cv::Mat1f& truth, int labels, int mode) {
  const Sgbm& with = scene.sgbm;
  std::array pair{read_image(scene.left), read_image(scene.right)};
  for (cv::Mat& image : pair) {
    if (!with.colour && image.channels() > 1) cv::cvtColor(image, image, cv::COLOR_BGR2GRAY);
    cv::copyMakeBorder(image, image, 0, 0, labels, 0, cv::BORDER_REPLICATE);
  }
  Score score;
  cv::Mat fixed_point;
  for (int run = 0; run < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    cv::StereoSGBM::create(0, labels, with.block, with.p1, with.p2, 1, with.prefilter_cap,
                           with.uniqueness, with.speckle_window, with.speckle_range, mode)
        ->compute(pair[0], pair[1], fixed_point);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    score.seconds = std::min(score.seconds, spent.count());
  }
  cv::Mat1f disparity;
  fixed_point.colRange(labels, fixed_point.cols).convertTo(disparity, CV_32F, 1.0 / 16);
  fill_holes(disparity);
  score.bad_2 = disparity_errors(disparity, truth).bad_2;
  return score;
}

/// The error with no range given, and the time with SGBM's.
Score run_normprod(const Scene& scene, int labels, Words words) {
  words.insert(words.begin(), {"stereo", scene.left, scene.right, "--truth", scene.truth,
                               "--truth-scale", fmt::format("{}", scene.truth_scale)});
  const auto run = [&] {
    return app::run_job(std::get<app::Request>(app::parse_command_line(words)), {});
  };
  Score score{run().errors.front().value};
  words.insert(words.end(), {"--max-disparity", std::to_string(labels - 1)});
  for (int again = 0; again < 3; ++again)
    score.seconds = std::min(score.seconds, run().seconds.compute);
  return score;
}

void print_row(std::string_view name, const cv::Vec<double, 5>& row) {
  fmt::print("{:<16}{:9.2f}{:9.2f}{:7.2f}{:13.1f}{:9.1f}{:9.1f}\n", name, row[0], row[1],
             row[0] / row[1], 1000 * row[2], 1000 * row[3], 1000 * row[4]);
}

}  // namespace

int main(int count, char** words) try {
  if (count < 2) throw std::invalid_argument("usage: stereo_vs_sgbm FOLDER [options of stereo]");
  const std::vector<Scene> scenes = scenes_in(words[1]);
  fmt::print("{:<16}{:>18}{:>38}\n", "", "bad-2 (%)", "time (ms)");
  fmt::print("{:<16}{:>9}{:>9}{:>7}{:>13}{:>9}{:>9}\n", "scene", "normprod", "SGBM", "ratio",
             "normprod", "HH", "3WAY");
  cv::Vec<double, 5> sum;
  for (const Scene& scene : scenes) {
    const cv::Mat1f truth = decode_disparity(read_image(scene.truth), scene.truth_scale);
    double most = 0;
    cv::minMaxLoc(truth, nullptr, &most, nullptr, nullptr, truth < INFINITY);
    const int labels = cvCeil((most + 1) / 16) * 16;
    const Score ours = run_normprod(scene, labels, {words + 2, words + count});
    const Score slow = run_sgbm(scene, truth, labels, hh);
    const Score quick = run_sgbm(scene, truth, labels, three_way);
    const cv::Vec<double, 5> row(ours.bad_2, (scene.sgbm.mode == hh ? slow : quick).bad_2,
                                 ours.seconds, slow.seconds, quick.seconds);
    print_row(scene.name, row);
    sum += row;
  }
  print_row("mean", sum / static_cast<double>(scenes.size()));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
