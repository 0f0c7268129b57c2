#include "pictures.h"

#include <normprod/io/disparity_file.h>

#include <cmath>

using namespace normprod;
using namespace std::string_literals;

namespace {

using Kind = Metadata::Kind;

/// A header and a copyright: the least that passes for a profile of an RGB monitor.
std::string profile() {
  std::string bytes(400, '\0');
  cv::RNG(1).fill(cv::Mat1b(1, 200, reinterpret_cast<uchar*>(&bytes[200])), cv::RNG::UNIFORM, 0,
                  256);
  bytes.replace(0, 24, "\0\0\1\x90none\2\0\0\0mntrRGB XYZ "s).replace(36, 4, "acsp");
  bytes.replace(68, 12, "\0\0\xF6\xD6\0\1\0\0\0\0\xD3\x2D"s);
  return bytes.replace(128, 16, "\0\0\0\1cprt\0\0\0\x90\0\0\1\0"s).replace(144, 4, "text");
}

/// Of 24 × 16 pixels at 300 × 150 dpi, taken on its side by "Me" at ISO 6400.
std::string photograph() {
  const std::string exif =
      "\xFF\xE1\0\x4C"
      "Exif\0\0MM\0*\0\0\0\x08\0\3"
      "\1\x12\0\3\0\0\0\1\0\6\0\0"
      "\1\x3B\0\2\0\0\0\3Me\0\0"
      "\x87\x69\0\4\0\0\0\1\0\0\0\x32\0\0\0\0"
      "\0\1\x88\x27\0\3\0\0\0\1\x19\0\0\0\0\0\0\0"s;
  const std::string density = "\xFF\xE0\0\x10JFIF\0\1\1\1\1\x2C\0\x96\0\0"s;
  const std::string colours = "\xFF\xE2\1\xA0ICC_PROFILE\0\1\1"s + profile();
  return encode_image("a.jpg", random_image({24, 16}, CV_8UC3)).insert(2, density + exif + colours);
}

std::string fits_unit(std::initializer_list<std::pair<const char*, const char*>> cards,
                      std::string data) {
  std::string header;
  for (const auto& [key, value] : cards) {
    header += value[0] == '\'' ? fmt::format("{:8}= {:70}", key, value)
                               : fmt::format("{:8}= {:>20}{:50}", key, value, "");
  }
  if (!data.empty()) data.resize(2880);
  return fmt::format("{:2880}", header + "END") + data;
}

}  // namespace

TEST_CASE("a photograph keeps its profile, EXIF data and resolution through any two formats") {
  const std::string first = GENERATE("a.jpg", "a.png", "a.tif", "a.webp");
  const std::string second = GENERATE("b.jpg", "b.png", "b.tif", "b.webp");
  CAPTURE(first, second);
  CHECK(check_image_file(first, decode_image_file("a", photograph())).empty());
  const std::string bytes = rewritten(rewritten(photograph(), first), second);
  const Page page = decode_image_file("a", bytes).pages.at(0);
  CHECK(page.planes[0].size() == cv::Size(16, 24));
  CHECK(page.metadata[Kind::profile] == profile());
  const auto resolution = page.metadata.resolution.value_or(Metadata::Resolution{});
  const double inch = resolution.unit == Metadata::Resolution::Unit::inch ? 1 : 2.54;
  CHECK(resolution.x * inch == Approx(150).margin(0.05));
  CHECK(resolution.y * inch == Approx(300).margin(0.05));

  const ScratchFolder folder;
  folder.write("c.jpg", rewritten(bytes, "c.jpg"));
  CHECK(told_by_magick(folder, "c.jpg",
                       "%[EXIF:Artist] %[EXIF:PhotographicSensitivity] %[EXIF:Orientation]") ==
        "Me 6400 1");
}

TEST_CASE("what a format has no place for is named") {
  const ImageFile file = decode_image_file("a", photograph());
  CHECK_THAT(check_image_file("a.bmp", file).at(0), ContainsSubstring("dropped: EXIF data."));
  CHECK(decode_image_file("a", encode_image_file("a.bmp", file)).pages[0].metadata[Kind::profile] ==
        profile());
  CHECK_THAT(check_image_file("a.ppm", file).at(0),
             ContainsSubstring("EXIF data; colour profile; resolution"));
}

TEST_CASE("a PNG keeps its gamma, text and depth, and gains no resolution") {
  const std::string depth = GENERATE("1", "2", "4");
  const ScratchFolder folder;
  magick(folder,
         fmt::format(
             "-size 9x40 gradient: -depth {0} -define png:bit-depth={0} -define png:color-type=0 "
             "-set gamma 0.8 -set 'My note' Hello in.png",
             depth));
  const std::string png = rewritten(folder.read("in.png"), "out.png");
  folder.write("out.png", png);
  CHECK(told_by_magick(folder, "out.png", "%[png:IHDR.bit-depth-orig] %[gamma] %[My note]") ==
        depth + " 0.8 Hello");
  CHECK(distance(read_image(folder / "out.png"), read_image(folder / "in.png")) == 0);
  CHECK_THAT(png, !ContainsSubstring("pHYs"));
}

TEST_CASE("a PGM's white stays white") {
  const std::string pgm = "P5\n2 1\n1023\n\3\xFF\0\x01"s;
  CHECK(rewritten(pgm, "a.pgm") == pgm);
  CHECK(rewritten(rewritten(pgm, "a.tif"), "a.pgm") == pgm);
  CHECK(decode_image("a", rewritten(pgm, "a.npy")).at<std::uint16_t>(0) == 1023);
  CHECK(decode_image("a", rewritten(pgm, "a.png")).at<std::uint16_t>(0) == 65535);
  CHECK_THAT(check_image_file("a.png", decode_image_file("a", pgm)).at(0),
             ContainsSubstring("stretched"));
}

TEST_CASE("a FITS image keeps its header, its axes, its type and the units around it") {
  const std::string before =
      fits_unit({{"SIMPLE", "T"}, {"BITPIX", "8"}, {"NAXIS", "0"}, {"EXTEND", "T"}}, "");
  const auto extension = [](const std::string& data) {
    return fits_unit({{"XTENSION", "'IMAGE   '"},
                      {"BITPIX", "16"},
                      {"NAXIS", "4"},
                      {"NAXIS1", "1"},
                      {"NAXIS2", "2"},
                      {"NAXIS3", "1"},
                      {"NAXIS4", "2"},
                      {"PCOUNT", "0"},
                      {"GCOUNT", "1"},
                      {"CRVAL1", "83.63"},
                      {"DATASUM", "'12'"}},
                     data);
  };
  const std::string after = extension("other");
  const ImageFile file =
      decode_image_file("a", before + extension("\xFF\xFE\0\2\0\3\0\4"s) + after);
  REQUIRE(file.planes().size() == 2);
  CHECK(distance(file.planes()[0], cv::Mat1f({2.F, -2.F})) == 0);  // The first row is the lowest.

  const std::string written =
      encode_image_file("a.fits", file.with_planes({cv::Mat1f({1.7F, -2.7F}), file.planes()[1]}));
  REQUIRE(written.size() == 5 * 2880);
  CHECK(written.starts_with(before));
  CHECK(written.ends_with(after));
  CHECK(written.substr(2 * 2880, 8) == "\xFF\xFD\0\2\0\3\0\4"s);
  CHECK_THAT(written.substr(2880, 2880), ContainsSubstring("NAXIS4") &&
                                             ContainsSubstring("83.63") &&
                                             !ContainsSubstring("DATASUM"));
}

TEST_CASE("FITS stores unsigned 16 bits with an offset, and colour as red, green and blue planes") {
  const std::string fits = encode_image("a.fits", cv::Mat(1, 1, CV_16UC3, cv::Scalar(0, 1, 65535)));
  CHECK_THAT(fits, ContainsSubstring("BZERO   =                32768"));
  CHECK(fits.substr(2880, 6) == "\x7F\xFF\x80\1\x80\0"s);
  CHECK(decode_image_file("a", fits).planes().at(0).at<std::uint16_t>(0) == 65535);
}

TEST_CASE("FITS integers are scaled, and blank ones have no value") {
  const cv::Mat1f image = decode_image("a", fits_unit({{"SIMPLE", "T"},
                                                       {"BITPIX", "8"},
                                                       {"NAXIS", "2"},
                                                       {"NAXIS1", "2"},
                                                       {"NAXIS2", "1"},
                                                       {"BSCALE", "0.5"},
                                                       {"BZERO", "10"},
                                                       {"BLANK", "7"}},
                                                      "\3\7"));
  CHECK(image(0) == 11.5);
  CHECK(std::isnan(image(1)));
}

TEST_CASE("zero is unknown in a truth of signed integers, and known in one of floats") {
  const ScratchFolder folder;
  ImageFile truth{{{{cv::Mat1f({0.F, 8.F})}}}};
  for (const char* name : {"a.npy", "a.tif", "a.fits"}) {
    for (const SampleType type : {SampleType{'i', 16}, {'i', 64}, {'f', 32}}) {
      CAPTURE(name, type.bits);
      truth.pages[0].storage.type = type;
      const cv::Mat1f disparity =
          decode_disparity(read_map(folder.write(name, encode_image_file(name, truth))), 1);
      CHECK(disparity(0) == (type.kind == 'f' ? 0 : INFINITY));
      CHECK(disparity(1) == 8);
    }
  }
}
