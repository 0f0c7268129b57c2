// Stereo through the library, on the sample scene at several sizes.

#include "bench/peak_memory.h"
#include "scene.h"
#include "scratch_folder.h"

#include <hwy/targets.h>
#include <normprod/io/ply.h>
#include <normprod/vision/stereo.h>
#include <normprod/vision/stereo_geometry.h>
#include <tbb/global_control.h>

#include <map>

namespace {

using namespace normprod;

/// The range of disparities grows with the width: to 300 at 3000 pixels.
const samples::StereoScene& scene_of(const benchmark::State& state) {
  static std::map<int, samples::StereoScene> held;
  const auto width = static_cast<int>(state.range(0));
  if (!held.contains(width)) held = {{width, samples::render_scene({width, width * 2 / 3}, 1)}};
  return held.at(width);
}

void stereo(benchmark::State& state, StereoOptions options, bool give_range = true) {
  const samples::StereoScene& scene = scene_of(state);
  if (give_range) options.max_disparity = scene.left.cols / 10 - 1;
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, state.range(1));
  const PeakMemory memory(state);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(match_stereo(scene.left, scene.right, options));
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(scene.left.total()));
}

void stereo_with_avx2_alone(benchmark::State& state, const StereoOptions& options) {
  if ((hwy::SupportedTargets() & HWY_AVX2) == 0) return state.SkipWithError("no AVX2");
  hwy::SetSupportedTargetsForTest(HWY_AVX2);
  stereo(state, options);
  hwy::SetSupportedTargetsForTest(0);
}

/// Frames of 750 × 500 with their range to be found, in which the lowest rows move.
void stereo_sequence(benchmark::State& state) {
  const samples::StereoScene scene = samples::render_scene({760, 500}, 1);
  const cv::Range moving(500 - static_cast<int>(state.range(0)), 500);
  const auto frame = [&](const cv::Mat& view, int shift) {
    cv::Mat part = view.colRange(0, 750).clone();
    if (!moving.empty()) view(moving, cv::Range(0, 750) + shift).copyTo(part.rowRange(moving));
    return part;
  };
  const std::array frames{frame(scene.left, 0), frame(scene.right, 0), frame(scene.left, 10),
                          frame(scene.right, 10)};
  StereoSequence sequence;
  for (int k = 0; state.KeepRunning(); k = 2 - k) {
    benchmark::DoNotOptimize(match_stereo(frames[k], frames[k + 1], {.sequence = &sequence}));
  }
}

StereoRig rig_of(cv::Size size) {
  const double focal = size.width;
  const Lens lens{{focal, 0, size.width / 2.0, 0, focal, size.height / 2.0, 0, 0, 1},
                  {-0.1, 0.02, 0, 0}};
  return {.lenses = {{lens, lens}}, .pose = {{{1, 0, 0, 0, 1, 0, 0, 0, 1}, {-0.12, 0.001, 0}}}};
}

void stereo_rectify(benchmark::State& state) {
  const samples::StereoScene& scene = scene_of(state);
  const StereoGeometry geometry(rig_of(scene.left.size()), scene.left.size());
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(geometry.rectified(0, scene.left));
    benchmark::DoNotOptimize(geometry.rectified(1, scene.right));
  }
}

void stereo_cloud(benchmark::State& state) {
  const samples::StereoScene& scene = scene_of(state);
  const StereoGeometry geometry(rig_of(scene.left.size()), scene.left.size());
  const ScratchFolder folder;
  while (state.KeepRunning()) {
    OutputFiles files;
    write_ply(files, folder / "cloud.ply", geometry.points(geometry.depth(scene.truth)),
              point_colours(scene.left));
  }
}

void timed(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseRealTime()->MinTime(0.3)->Unit(benchmark::kMillisecond);
}

void usual_size(benchmark::internal::Benchmark* benchmark) {
  timed(benchmark->ArgNames({"width", "threads"})->Args({750, 2}));
}

constexpr StereoOptions fast{.stride = 3, .window = 4};
constexpr StereoOptions accurate{.sizes = 2};

BENCHMARK_CAPTURE(stereo, default, {})
    ->Apply(usual_size)
    ->Args({750, 1})
    ->Args({96, 2})
    ->Args({1500, 2})
    ->Args({3000, 2})
    ->Args({3000, 1});
BENCHMARK_CAPTURE(stereo, in_500_MB, {.max_memory = 500'000'000})->Apply(timed)->Args({3000, 2});
BENCHMARK_CAPTURE(stereo, finding_the_range, {}, false)->Apply(usual_size);
BENCHMARK_CAPTURE(stereo, with_confidence, {.confidence = true})->Apply(usual_size);
BENCHMARK_CAPTURE(stereo, fast, fast)->Apply(usual_size);
BENCHMARK_CAPTURE(stereo, accurate, accurate)->Apply(usual_size);
BENCHMARK_CAPTURE(stereo_with_avx2_alone, default, {})->Apply(usual_size)->Args({3000, 2});
BENCHMARK_CAPTURE(stereo_with_avx2_alone, fast, fast)->Apply(usual_size);
BENCHMARK_CAPTURE(stereo_with_avx2_alone, accurate, accurate)->Apply(usual_size);
BENCHMARK(stereo_sequence)->Apply(timed)->ArgName("moving_rows")->Arg(0)->Arg(100)->Arg(500);
BENCHMARK(stereo_rectify)->Apply(timed)->Arg(750)->Arg(3000);
BENCHMARK(stereo_cloud)->Apply(timed)->Arg(750)->Arg(3000);

}  // namespace
