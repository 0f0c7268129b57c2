#include "parsers.h"

#include "batch/list_file.h"
#include "cli/command_line.h"

#include <normprod/io/calibration.h>
#include <normprod/io/image.h>
#include <normprod/io/image_file.h>
#include <normprod/io/uai.h>
#include <normprod/jobs/config.h>

#include <opencv2/core.hpp>
#include <sstream>

namespace {

using namespace normprod;

Parser image_parser(const std::string& name, const std::vector<std::pair<Path, int>>& kinds,
                    std::vector<std::string> seeds = {}) {
  for (const auto& [path, type] : kinds) {
    cv::Mat image(5, 7, type);
    cv::RNG(1).fill(image, cv::RNG::UNIFORM, 0, 255);
    seeds.push_back(encode_image(path, image));
  }
  // Writing parses the metadata a second time.
  return {name, seeds, [](std::string_view bytes) {
            encode_image_file(bytes.starts_with("SIMPLE") ? "a.fits" : "a.tif",
                              decode_image_file("input", bytes));
          }};
}

Parser text_parser(std::string name, std::vector<std::string> seeds,
                   std::function<void(const TextFile&)> parse) {
  return {std::move(name), std::move(seeds), [parse = std::move(parse)](std::string_view bytes) {
            parse(TextFile("input", std::string(bytes)));
          }};
}

void parse_config(const TextFile& file) {
  app::Request request{&app::commands().back(), {}, jobs::Settings(app::vocabularies().back())};
  apply_config(file, app::vocabularies(), request.settings);
  app::command_line_of(request);
}

/// A parser of several files gets them as one text, with form feeds between them.
std::vector<TextFile> files_in(const TextFile& joined, const Path& name) {
  std::vector<TextFile> files;
  std::istringstream parts{std::string(joined.text())};
  for (std::string part; files.size() < 2 && std::getline(parts, part, '\f');)
    files.emplace_back(name, part);
  files.resize(std::max<std::size_t>(files.size(), 1), joined);
  return files;
}

Parser calibration_parser(const std::string& name, const Path& file,
                          std::vector<std::string> seeds) {
  return text_parser(name, std::move(seeds), [=](const TextFile& joined) {
    read_calibration(files_in(joined, file), {64, 48});
  });
}

std::string ros_camera(const std::string& shift) {
  return "image_width: 64\nimage_height: 48\ncamera_matrix:\n  data: [50,0,32,0,50,24,0,0,1]\n"
         "distortion_model: plumb_bob\ndistortion_coefficients: {data: [0.1,0,0,0,0]}\n"
         "rectification_matrix: {data: [1,0,0,0,1,0,0,0,1]}\n"
         "projection_matrix: {rows: 3, cols: 4, data: [50,0,32," +
         shift + ",0,50,24,0,0,0,1,0]}\n";
}

const std::string uai_model = "MARKOV\n3\n2 3 1\n2\n1 0\n2 0 1\n\n2 .5 1e-3\n6\n1 0 2\n3 4 5\n";

const FactorGraph& small_graph() {
  static const FactorGraph graph = read_uai_model(TextFile("model", uai_model));
  return graph;
}

}  // namespace

bool Parser::accepts(std::string_view bytes) const {
  try {
    parse(bytes);
    return true;
  } catch (const FileError&) {
    return false;
  } catch (const jobs::UsageError&) {
    return false;
  }
}

std::vector<Parser> all_parsers() {
  using namespace std::string_literals;
  return {
      image_parser("png", {{"a.png", CV_8UC1}, {"a.png", CV_16UC4}}),
      image_parser("jpeg", {{"a.jpg", CV_8UC1}, {"a.jpg", CV_8UC3}}),
      image_parser("tiff", {{"a.tif", CV_8UC2}, {"a.tif", CV_16UC1}, {"a.tif", CV_32FC3}}),
      image_parser("webp", {{"a.webp", CV_8UC3}, {"a.webp", CV_8UC4}}),
      image_parser("bmp", {{"a.bmp", CV_8UC1}, {"a.bmp", CV_8UC3}, {"a.bmp", CV_8UC4}}),
      image_parser("fits", {{"a.fits", CV_16UC3}}),
      image_parser("netpbm", {{"a.pgm", CV_8UC1}, {"a.ppm", CV_16UC3}, {"a.pfm", CV_32FC1}},
                   {"P2\n# A comment\n2 2\n255\n1 2\n3 4\n"}),
      image_parser("npy", {{"a.npy", CV_8UC3}, {"a.npy", CV_16UC1}, {"a.npy", CV_32FC2}},
                   {"\x93NUMPY\2\0\x32\0\0\0{'descr':'>i8','fortran_order':True,'shape':(2,3)}"s +
                    std::string(48, '\0')}),
      text_parser("config",
                  {"quiet\nmax_memory = 1.5 GiB\n[solve] ; Ours\nweight: 2 # Strong\n"
                   "output = 'a b.npy'\nreport = a.json\nentropy = trw\nthreads = 2\n"},
                  parse_config),
      text_parser("list",
                  {"left,right\n# Day 1\n\"a b.png\",c.png\n", "a.png\tb.png\nc.png d.png\n"},
                  [](const TextFile& file) {
                    app::parse_list(file, {"LEFT", "RIGHT"});
                  }),
      text_parser("list-of-one", {"a b.png\n'c.png'\n"},
                  [](const TextFile& file) { app::parse_list(file, {"IMAGE"}); }),
      text_parser("uai-model", {uai_model, "BAYES 1 2 1 1 0 2 0.4 0.6"},
                  [](const TextFile& file) { read_uai_model(file); }),
      text_parser("uai-evidence", {"2 0 1 1 2", "1\n1 1 0\n"},
                  [](const TextFile& file) { read_uai_evidence(file, small_graph()); }),
      text_parser("uai-answer", {"MAP\n3 1 2 0", "MAR\n3 2 .5 .5 3 1 0 0 1 1", "PR\n-1.5"},
                  [](const TextFile& file) { read_uai_answer(file, small_graph()); }),
      calibration_parser(
          "calibration-text", "calib.txt",
          {"cam0=[50 0 32; 0 50 24; 0 0 1]\ndoffs=2\nbaseline=120\nwidth=64\nheight=48\n",
           "P0: 50 0 32 0 0 50 24 0 0 0 1 0\nP1: 50 0 32 -9 0 50 24 0 0 0 1 0\n",
           "<?xml version=\"1.0\"?>\n<opencv_storage><Q type_id=\"opencv-matrix\"><dt>d</dt><data>"
           "1 0 0 -32 0 1 0 -24 0 0 0 50 0 0 9 0</data></Q></opencv_storage>\n",
           "[image]\nwidth\n64\nheight\n48\n"
           "[left]\ncamera matrix\n50 0 32\n0 50 24\n0 0 1\ndistortion\n0 0 0 0 0\n"
           "rectification\n1 0 0 0 1 0 0 0 1\nprojection\n50 0 32 0 0 50 24 0 0 0 1 0\n"
           "[right]\ncamera matrix\n50 0 32\n0 50 24\n0 0 1\ndistortion\n0 0 0 0 0\n"
           "rectification\n1 0 0 0 1 0 0 0 1\nprojection\n50 0 32 -9 0 50 24 0 0 0 1 0\n"}),
      calibration_parser(
          "calibration-yaml", "calib.yml",
          {ros_camera("0") + '\f' + ros_camera("-9"),
           "%YAML:1.0\n---\nM1: &m !!opencv-matrix\n  dt: d\n  data: [50,0,32,0,50,24,0,0,1]\n"
           "M2: *m\nD1: [0,0,0,0]\nD2: [0,0,0,0]\nR: [1,0,0,0,1,0,0,0,1]\nT: [-9,0,0]\n",
           "cam0: {intrinsics: [50,50,32,24], distortion_model: equidistant, distortion_coeffs: "
           "[0,0,0,0]}\n"
           "cam1: {intrinsics: [50,50,32,24], distortion_model: equidistant, distortion_coeffs: "
           "[0,0,0,0],\n"
           "  T_cn_cnm1: [[1,0,0,-0.1],[0,1,0,0],[0,0,1,0],[0,0,0,1]]}\n",
           "Q: [1,0,0,-32,0,1,0,-24,0,0,0,50,0,0,9,0]\n...\n---\n"
           "E:\n  data: !!binary |\n    MWQgICAgICAgICAgICAgICAgICAgICAgAAAAAAAA8D8=\n"}),
  };
}
