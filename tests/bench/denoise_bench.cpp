// Denoising through the library, beside OpenCV's non-local means, and batches through the command.

#include "noise.h"
#include "peak_memory.h"
#include "scene.h"
#include "scratch_folder.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <hwy/targets.h>
#include <normprod/io/image.h>
#include <normprod/vision/denoise.h>

#include <opencv2/imgproc.hpp>
#include <opencv2/photo.hpp>

namespace {

using namespace normprod;
using namespace normprod::samples;

/// Mirrored copies of the sample scene, from the arguments: width, height and channels.
cv::Mat clean_image(const benchmark::State& state) {
  static const cv::Mat scene = render_scene({800, 500}, 1).left;
  const cv::Size size(static_cast<int>(state.range(0)), static_cast<int>(state.range(1)));
  cv::Mat image = scene(cv::Rect({}, size) & cv::Rect({}, scene.size())).clone();
  if (state.range(2) == 1) cv::cvtColor(image, image, cv::COLOR_BGR2GRAY);
  cv::copyMakeBorder(image, image, 0, size.height - image.rows, 0, size.width - image.cols,
                     cv::BORDER_REFLECT);
  return image;
}

cv::Mat gaussian(const cv::Mat& clean) { return with_gaussian_noise(clean, 25); }
cv::Mat salt_and_pepper(const cv::Mat& clean) { return with_salt_and_pepper(clean, 0.2); }
cv::Mat mixed(const cv::Mat& clean) {
  return with_random_impulses(with_gaussian_noise(clean, 15), 0.1);
}

template <class Restore>
void measure(benchmark::State& state, cv::Mat (*corrupt)(const cv::Mat&), Restore restore) {
  const cv::Mat clean = clean_image(state);
  const cv::Mat noisy = corrupt(clean);
  const PeakMemory memory(state);
  cv::Mat result;
  while (state.KeepRunning()) result = restore(noisy);
  state.counters["dB"] = cv::PSNR(result, clean);
  state.counters["pixels"] = {static_cast<double>(clean.total()),
                              benchmark::Counter::kIsIterationInvariantRate};
}

void denoise(benchmark::State& state, cv::Mat (*corrupt)(const cv::Mat&), PatchEffort effort) {
  measure(state, corrupt,
          [=](const cv::Mat& noisy) { return Denoiser(noisy, {.patches = effort}).solve().image; });
}

void denoise_with_avx2_alone(benchmark::State& state) {
  if ((hwy::SupportedTargets() & HWY_AVX2) == 0) return state.SkipWithError("no AVX2");
  hwy::SetSupportedTargetsForTest(HWY_AVX2);
  denoise(state, gaussian, PatchEffort::quick);
  hwy::SetSupportedTargetsForTest(0);
}

void denoise_by_opencv(benchmark::State& state) {
  measure(state, gaussian, [](const cv::Mat& noisy) {
    cv::Mat result;
    if (noisy.channels() == 1) {
      cv::fastNlMeansDenoising(noisy, result, 25);
    } else {
      cv::fastNlMeansDenoisingColored(noisy, result, 25);
    }
    return result;
  });
}

/// A job that must be split builds no model until it is solved, so this times the measuring alone.
void denoise_noise_estimation(benchmark::State& state) {
  const cv::Mat noisy = gaussian(clean_image(state));
  while (state.KeepRunning()) state.counters["sigma"] = Denoiser(noisy).noise().sigma;
}

void denoise_batch(benchmark::State& state, bool rerun) {
  constexpr int items = 50;
  const ScratchFolder folder;
  std::filesystem::create_directory(folder / "in");
  const std::string file = encode_image("item.png", gaussian(clean_image(state)));
  for (int item = 0; item < items; ++item) folder.write(fmt::format("in/{}.png", item), file);
  const std::string line = fmt::format("cd '{}' && exec '{}/normprod' denoise in -o out --quiet",
                                       folder.path().string(), NORMPROD_BUILD_DIR);
  const auto run = [&] {
    if (std::system(line.c_str()) != 0) state.SkipWithError("the command failed");
  };
  if (rerun) run();
  while (state.KeepRunning()) {
    if (!rerun) std::filesystem::remove_all(folder / "out");
    run();
  }
  state.SetItemsProcessed(state.iterations() * items);
}

using Benchmark = benchmark::internal::Benchmark;

void timed(Benchmark* run) { run->UseRealTime()->MinTime(0.3)->Unit(benchmark::kMillisecond); }
void one_size(Benchmark* run) { timed(run->Args({512, 512, 1})); }
void small_items(Benchmark* run) { timed(run->Args({128, 128, 1})); }
void photograph(Benchmark* run) { timed(run->Args({6000, 4000, 3})); }
void all_sizes(Benchmark* run) {
  one_size(run->Args({64, 64, 1})->Args({512, 512, 3})->Args({1619, 1619, 1}));
}

BENCHMARK_CAPTURE(denoise, default, gaussian, PatchEffort::quick)->Apply(all_sizes);
BENCHMARK(denoise_with_avx2_alone)->Apply(all_sizes)->Apply(photograph);
BENCHMARK(denoise_by_opencv)->Apply(all_sizes);
BENCHMARK_CAPTURE(denoise, with_patches, gaussian, PatchEffort::standard)->Apply(one_size);
BENCHMARK_CAPTURE(denoise, accurate, gaussian, PatchEffort::thorough)->Apply(one_size);
BENCHMARK_CAPTURE(denoise, plain, gaussian, PatchEffort::none)->Apply(one_size);
BENCHMARK_CAPTURE(denoise, salt_and_pepper, salt_and_pepper, PatchEffort::quick)->Apply(one_size);
BENCHMARK_CAPTURE(denoise, mixed, mixed, PatchEffort::quick)->Apply(one_size);
BENCHMARK_CAPTURE(denoise, photograph, gaussian, PatchEffort::quick)->Apply(photograph);
BENCHMARK(denoise_noise_estimation)->Apply(photograph);
BENCHMARK_CAPTURE(denoise_batch, first_run, false)->Apply(small_items);
BENCHMARK_CAPTURE(denoise_batch, rerun, true)->Apply(small_items);

}  // namespace
