#include "pictures.h"

#include <map>

using namespace normprod;
using namespace std::string_literals;

namespace {

enum Code {
  subfile_type = 254,
  width = 256,
  height,
  bits,
  compression,
  photometric = 262,
  description = 270,
  strip_offset = 273,
  samples = 277,
  strip_bytes = 279,
  sub_directory = 330,
  palette = 320,
  extra_samples = 338,
  sample_format,
  pixel_scale = 33550,
  lsm_info = 34412,
  dng_version = 50706
};

/// A tag of 16-bit numbers, or of text.
struct Value {
  Value(const std::vector<int>& numbers) {
    for (const int number : numbers) bytes += little_endian(number, 2);
  }
  Value(int number = 0) : Value(std::vector{number}) {}
  Value(const std::string& text) : size(1), bytes(text + '\0') {}

  int size = 2;
  std::string bytes;
};
using Tags = std::map<int, Value>;

/// Appends a directory, and returns its offset.
int add_directory(std::string& file, Tags tags, const std::string& strip) {
  tags.insert({{width, 2},
               {height, 1},
               {bits, 8},
               {photometric, 1},
               {strip_offset, static_cast<int>(file.size())},
               {strip_bytes, static_cast<int>(strip.size())}});
  file += strip;
  std::string entries = little_endian(tags.size(), 2);
  for (const auto& [code, value] : tags) {
    entries += little_endian(code, 2) + little_endian(value.size + 1, 2) +
               little_endian(value.bytes.size() / value.size, 4);
    entries += value.bytes.size() <= 4 ? (value.bytes + "\0\0\0"s).substr(0, 4)
                                       : little_endian(file.size(), 4);
    file += value.bytes;
  }
  const int offset = static_cast<int>(file.size());
  file += entries + little_endian(0, 4);
  return offset;
}

/// By default, of two grey pixels.
std::string tiff(const Tags& tags, const std::string& strip, std::string file = "II*\0...."s) {
  const int offset = add_directory(file, tags, strip);
  return file.replace(4, 4, little_endian(offset, 4));
}

std::vector<float> values_of(const cv::Mat& plane) { return cv::Mat1f(plane.reshape(1, 1)); }
std::vector<float> values_in(const std::string& file) { return values_of(decode_image("a", file)); }

/// Our files start with their pixels.
std::string stored_pixels(const std::string& file, std::size_t count) {
  return file.substr(8, count);
}

std::vector<int> ramp() {
  std::vector<int> levels(3 * 256);
  for (std::size_t k = 0; k < levels.size(); ++k) levels[k] = 257 * static_cast<int>(k % 256);
  return levels;
}

}  // namespace

TEST_CASE("a TIFF's samples are read for what they mean, and written back as they were") {
  struct Case {
    const char* what;
    Tags tags;
    std::string strip;
    std::vector<float> values;
  };
  const std::vector<Case> cases{
      {"signed bytes", {{sample_format, 2}}, "\xCE\x32", {-50, 50}},
      {"32 bits",
       {{bits, 32}},
       little_endian(70'000, 4) + little_endian(0xC0000000, 4),
       {70'000, 0x1.8p31}},
      {"10 bits", {{bits, 10}}, "\xFF\xC0\x10", {1023, 1}},
      {"12 bits", {{bits, 12}}, "\xAB\xC1\x23", {0xABC, 0x123}},
      {"1 bit, 0 for white", {{bits, 1}, {photometric, 0}}, "\x40", {255, 0}},
      {"0 for white, with alpha",
       {{photometric, 0}, {samples, 2}, {extra_samples, 2}},
       "\x05\x06\x07\x08",
       {250, 6, 248, 8}},
      {"premultiplied alpha",
       {{width, 1}, {photometric, 2}, {samples, 4}, {extra_samples, 1}},
       "\x0A\x14\x1E\x33",
       {150, 100, 50, 51}},
      {"undeclared alpha", {{width, 1}, {photometric, 2}, {samples, 4}}, "\1\2\3\4", {3, 2, 1, 4}},
      {"a fourth sample",
       {{width, 1}, {photometric, 2}, {samples, 4}, {extra_samples, 0}},
       "\1\2\3\4",
       {3, 2, 1}},
      {"a grey palette", {{photometric, 3}, {palette, ramp()}}, "\5\6", {5, 6}},
      {"a palette with alpha",
       {{photometric, 3}, {palette, ramp()}, {samples, 2}, {extra_samples, 2}},
       "\5\6\7\x08",
       {5, 6, 7, 8}},
  };
  for (const Case& each : cases) {
    INFO(each.what);
    const std::string file = tiff(each.tags, each.strip);
    CHECK(values_in(file) == each.values);
    const std::string again = rewritten(file, "a.tif");
    CHECK(values_in(again) == each.values);
    CHECK(stored_pixels(again, each.strip.size()) == each.strip);
  }
}

TEST_CASE("samples that are neither colour nor alpha are planes of their own") {
  const ImageFile file = decode_image_file(
      "a",
      tiff({{width, 1}, {samples, 5}, {extra_samples, std::vector{0, 0, 0, 0}}}, "\1\2\3\4\5"));
  REQUIRE(file.planes().size() == 5);
  CHECK(values_of(file.planes()[3]) == std::vector<float>{4});
  CHECK_THROWS_WITH(check_image_file("a.png", file), ContainsSubstring("5 pages or channels"));
}

TEST_CASE("an ImageJ stack needs only one directory, and comes back with its pixels together") {
  const std::string text = "ImageJ=1.54\nimages=3\nslices=3\nunit=um\n";
  const std::string stack = tiff({{description, text}, {strip_bytes, 2}}, "\1\2\3\4\5\6");
  const std::string again = rewritten(stack, "a.tif");
  CHECK(stored_pixels(again, 6) == "\1\2\3\4\5\6");
  const ScratchFolder folder;
  folder.write("a.tif", again);
  CHECK(told_by_magick(folder, "a.tif", "%[fx:255*maxima] ") == "2 4 6 ");
  CHECK(told_by_magick(folder, "a.tif[0]", "%c") == text);

  const auto claiming = [](const std::string& pages) {
    return decode_image_file("a",
                             tiff({{description, "ImageJ=1\nimages=" + pages + "\n"}}, "\1\2"));
  };
  CHECK_THROWS_WITH(claiming("9000"), ContainsSubstring("too short"));
  CHECK_THROWS_WITH(claiming("9000000000"), ContainsSubstring("past the limits"));
}

TEST_CASE("tifffile's truncated stacks have all their pages") {
  const std::string text = R"({"shape": [3, 1, 2], "truncated": true})";
  const ImageFile file =
      decode_image_file("a", tiff({{description, text}, {strip_bytes, 2}}, "\1\2\3\4\5\6"));
  CHECK(values_of(file.planes().at(2)) == std::vector<float>{5, 6});
  CHECK_THAT(encode_image_file("a.tif", file), ContainsSubstring(R"("truncated": false)"));
}

TEST_CASE("ImageJ's palette only tints the measurements") {
  std::vector<int> red = ramp();
  std::fill(red.begin() + 256, red.end(), 0);
  const std::string file =
      tiff({{photometric, 3}, {palette, red}, {description, "ImageJ=1\n"s}}, "\5\6");
  CHECK(values_in(file) == std::vector<float>{5, 6});
  const ScratchFolder folder;
  folder.write("a.tif", rewritten(file, "a.tif"));
  CHECK(told_by_magick(folder, "a.tif", "%[fx:255*r] %[fx:g]") == "5 0");
}

TEST_CASE("OME's description follows the type of the samples") {
  const std::string xml =
      R"(<OME xmlns="http://www.openmicroscopy.org"><Pixels ID="0" Type="uint8"/>)";
  ImageFile file = decode_image_file("a", tiff({{description, xml}}, "\1\2"));
  file.forget_sample_type();
  CHECK_THAT(encode_image_file("a.tif", file.with_planes({cv::Mat1f(1, 2, 0.5F)})),
             ContainsSubstring(R"(<Pixels ID="0" Type="float"/>)"));
}

TEST_CASE("a preview is not taken for the image, and a raw file is refused") {
  std::string start = "II*\0...."s;
  const int image = add_directory(start, {}, "\1\2");
  Tags preview{{subfile_type, 1}, {width, 1}, {sub_directory, image}};
  CHECK(values_in(tiff(preview, "\x09", start)) == std::vector<float>{1, 2});
  preview[dng_version] = 1;
  CHECK_THROWS_WITH(values_in(tiff(preview, "\x09", start)), ContainsSubstring("raw file"));
  CHECK_THROWS_WITH(values_in(tiff({{photometric, 32803}}, "\1\2")), ContainsSubstring("raw file"));
}

TEST_CASE("private tags come back, unless they may point into the old file") {
  const Value scale(std::vector{111, 222, 333});
  const ImageFile file =
      decode_image_file("a", tiff({{pixel_scale, scale}, {lsm_info, 8}}, "\1\2"));
  CHECK_THAT(encode_image_file("a.tif", file), ContainsSubstring(scale.bytes));
  CHECK_THAT(check_image_file("a.tif", file).at(0), ContainsSubstring("tags numbered 34412"));
}

TEST_CASE("a compressed TIFF may not claim more than its compression could hold") {
  CHECK_THROWS_WITH(values_in(tiff({{width, 20'000}, {height, 20'000}, {compression, 8}},
                                   std::string(30'000, 'x'))),
                    ContainsSubstring("too short"));
}

TEST_CASE("lossless compression and pages of any size come back") {
  const auto [how, wanted] = GENERATE(table<std::string, std::string>(
      {{"-compress LZW -define tiff:endian=msb", "LZW 16 8,LZW 16 5,"},
       {"-depth 8 -compress JPEG", "Zip 8 8,Zip 8 5,"},
       {"-threshold 50% -compress Group4", "Group4 1 8,Group4 1 5,"}}));
  const ScratchFolder folder;
  magick(folder, fmt::format("-size 8x8 gradient: -size 5x8 gradient: {} in.tif", how));
  const ImageFile before = read_image_file(folder / "in.tif");
  const ImageFile after =
      read_image_file(folder.write("out.tif", encode_image_file("a.tif", before)));
  CHECK(told_by_magick(folder, "out.tif", "%C %z %w,") == wanted);
  CHECK(distance(after.planes().at(1), before.planes().at(1)) == 0);
}
