// Each command as a user runs it on the sample inputs, start-up and files included.

#include "scratch_folder.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

namespace {

void program(benchmark::State& state, const char* words) {
  const ScratchFolder folder;
  std::filesystem::copy(NORMPROD_BUILD_DIR "/samples/inputs", folder.path(),
                        std::filesystem::copy_options::recursive);
  const std::string line = fmt::format("cd '{}' && exec '{}/normprod' {} >/dev/null",
                                       folder.path().string(), NORMPROD_BUILD_DIR, words);
  while (state.KeepRunning()) {
    if (std::system(line.c_str()) != 0) state.SkipWithError("the command failed");
  }
}

#define PROGRAM_BENCHMARK(name, words)    \
  BENCHMARK_CAPTURE(program, name, words) \
      ->UseRealTime()                     \
      ->MinTime(0.2)                      \
      ->Unit(benchmark::kMillisecond)

PROGRAM_BENCHMARK(start_up, "--version");
PROGRAM_BENCHMARK(stereo, "stereo left.png right.png -o out.pfm");
PROGRAM_BENCHMARK(stereo_fast, "stereo left.png right.png --preset fast -o out.pfm");
PROGRAM_BENCHMARK(stereo_accurate, "stereo left.png right.png --preset accurate -o out.pfm");
PROGRAM_BENCHMARK(stereo_with_page, "stereo left.png right.png -o out.png --report out.html");
PROGRAM_BENCHMARK(denoise, "denoise noisy.png -o out.png");
PROGRAM_BENCHMARK(solve_grid, "solve costs.npy --weight 20 --truncation 2 -o out.npy");
PROGRAM_BENCHMARK(solve_uai, "solve model.uai -o out.txt");
PROGRAM_BENCHMARK(compare_stereo, "compare stereo left.png right.png -o out.html");
PROGRAM_BENCHMARK(compare_denoise, "compare denoise noisy.png -o out.html");

}  // namespace
