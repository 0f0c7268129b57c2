#include "parsers.h"

#include "config_file.h"

#include <normprod/io/image.h>

#include <opencv2/core.hpp>

namespace {

using namespace normprod;

Parser image_parser(const std::string& name, const std::vector<std::pair<Path, int>>& kinds,
                    std::vector<std::string> seeds = {}) {
  for (const auto& [path, type] : kinds) {
    cv::Mat image(5, 7, type);
    cv::RNG(1).fill(image, cv::RNG::UNIFORM, 0, 255);
    seeds.push_back(encode_image(path, image));
  }
  return {name, seeds, [](std::string_view bytes) { decode_image("input", bytes); }};
}

Parser text_parser(std::string name, std::vector<std::string> seeds,
                   std::function<void(const TextFile&)> parse) {
  return {std::move(name), std::move(seeds), [parse = std::move(parse)](std::string_view bytes) {
            parse(TextFile("input", std::string(bytes)));
          }};
}

void parse_config(const TextFile& file) {
  app::Invocation invocation{.command = &app::commands().back()};
  apply_config(file, app::Source::config, invocation);
  app::command_line_of(*invocation.command, invocation.settings);
}

}  // namespace

bool Parser::accepts(std::string_view bytes) const {
  try {
    parse(bytes);
    return true;
  } catch (const FileError&) {
    return false;
  } catch (const app::UsageError&) {
    return false;
  }
}

std::vector<Parser> all_parsers() {
  using namespace std::string_literals;
  return {
      image_parser("png", {{"a.png", CV_8UC1}, {"a.png", CV_16UC4}}),
      image_parser("jpeg", {{"a.jpg", CV_8UC1}, {"a.jpg", CV_8UC3}}),
      image_parser("tiff", {{"a.tif", CV_8UC2}, {"a.tif", CV_16UC1}, {"a.tif", CV_32FC3}}),
      image_parser("netpbm", {{"a.pgm", CV_8UC1}, {"a.ppm", CV_16UC3}, {"a.pfm", CV_32FC1}},
                   {"P2\n# A comment\n2 2\n255\n1 2\n3 4\n"}),
      image_parser("npy", {{"a.npy", CV_8UC3}, {"a.npy", CV_16UC1}, {"a.npy", CV_32FC2}},
                   {"\x93NUMPY\2\0\x32\0\0\0{'descr':'>i8','fortran_order':True,'shape':(2,3)}"s +
                    std::string(48, '\0')}),
      text_parser("config",
                  {"quiet\nmax_memory = 1.5 GiB\n[solve] ; Ours\nweight: 2 # Strong\n"
                   "output = 'a b.npy'\nreport = a.json\nentropy = trw\nthreads = 2\n"},
                  parse_config),
  };
}
