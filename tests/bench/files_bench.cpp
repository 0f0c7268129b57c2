// Reading and writing files, and drawing the page.

#include "peak_memory.h"
#include "scratch_folder.h"

#include <normprod/io/image.h>
#include <normprod/io/npy.h>
#include <normprod/render/page.h>

#include <opencv2/imgproc.hpp>

namespace {

using namespace normprod;

/// Smooth shapes with some grain, from 0 to `brightest`.
cv::Mat picture(int side, int type, double brightest, int seed = 1) {
  cv::RNG random(seed);
  cv::Mat shapes(side / 20 + 2, side / 20 + 2, CV_32FC(CV_MAT_CN(type)));
  cv::Mat grain(side, side, shapes.type());
  random.fill(shapes, cv::RNG::UNIFORM, 0, brightest);
  random.fill(grain, cv::RNG::NORMAL, 0, brightest / 200);
  cv::resize(shapes, shapes, grain.size(), 0, 0, cv::INTER_CUBIC);
  cv::Mat image;
  cv::add(shapes, grain, image, cv::noArray(), type);
  return image;
}

/// The argument is the file's size in MB. `largest` decides which type the numbers become.
template <class T>
void read_npy_file(benchmark::State& state, T largest) {
  const ScratchFolder folder;
  const std::size_t bytes = state.range(0) * 1'000'000;
  {
    OutputFiles files;
    write_npy(files, folder / "a.npy", {bytes / sizeof(T)},
              std::vector(bytes / sizeof(T), largest));
    files.commit();
  }
  const PeakMemory peak(state);
  while (state.KeepRunning()) benchmark::DoNotOptimize(read_npy(folder / "a.npy"));
  state.SetBytesProcessed(state.iterations() * bytes);
}

/// The argument is the image's side.
void encode(benchmark::State& state, const char* name, int type) {
  const cv::Mat image = picture(state.range(0), type, 255);
  while (state.KeepRunning()) benchmark::DoNotOptimize(encode_image(name, image));
  state.SetItemsProcessed(state.iterations() * image.total());
}

void decode(benchmark::State& state, const char* name, int type) {
  const std::string bytes = encode_image(name, picture(state.range(0), type, 255));
  while (state.KeepRunning()) benchmark::DoNotOptimize(decode_image(name, bytes));
  state.SetItemsProcessed(state.iterations() * state.range(0) * state.range(0));
}

void page_of_five_settings(benchmark::State& state) {
  const int side = state.range(0);
  const Picture view{"View", picture(side, CV_8UC3, 255)};
  std::vector<Pictures> pictures;
  for (int run = 1; run <= 5; ++run) {
    pictures.push_back({{view, view},
                        {"Disparity", picture(side, CV_32F, 100, run), Look::quantity},
                        {"Uncertainty", picture(side, CV_32F, 1, run), Look::quantity},
                        picture(side, CV_32F, 100)});
  }
  const std::vector<Report> runs(pictures.size());
  const PeakMemory peak(state);
  while (state.KeepRunning()) state.counters["page_MB"] = html_page(runs, pictures).size() / 1e6;
}

void file_sizes(benchmark::internal::Benchmark* bench) {
  bench->Arg(1)->Arg(67)->Arg(670)->UseRealTime()->Unit(benchmark::kMillisecond);
}

void image_sides(benchmark::internal::Benchmark* bench) {
  bench->Arg(32)->Arg(1000)->Arg(3162)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(read_npy_file, int32_to_uint8, 255)->Apply(file_sizes);
BENCHMARK_CAPTURE(read_npy_file, int32_to_uint16, 65'535)->Apply(file_sizes);
BENCHMARK_CAPTURE(read_npy_file, float32_to_uint8, 255.F)->Apply(file_sizes);
BENCHMARK_CAPTURE(read_npy_file, float32, 0.5F)->Apply(file_sizes);
BENCHMARK_CAPTURE(encode, png, "a.png", CV_8UC3)->Apply(image_sides);
BENCHMARK_CAPTURE(encode, tiff, "a.tif", CV_8UC3)->Apply(image_sides);
BENCHMARK_CAPTURE(encode, webp, "a.webp", CV_8UC3)->Apply(image_sides);
BENCHMARK_CAPTURE(encode, pfm, "a.pfm", CV_32F)->Apply(image_sides);
BENCHMARK_CAPTURE(decode, png, "a.png", CV_8UC3)->Apply(image_sides);
BENCHMARK_CAPTURE(decode, jpeg, "a.jpg", CV_8UC3)->Apply(image_sides);
BENCHMARK(page_of_five_settings)->Apply(image_sides);

}  // namespace
