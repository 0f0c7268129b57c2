#include "pictures.h"

using namespace normprod;
using namespace std::string_literals;

TEST_CASE("images as another program saves them keep their values, depth and channels") {
  struct Saved {
    std::string name;
    std::string how;
    int type;
  };
  const std::string grey = "-alpha off -colorspace Gray ";
  const std::string floats = "-define quantum:format=floating-point -compress zip ";
  const std::vector<Saved> kinds{
      {"1.png", grey + "-threshold 50% -depth 1", CV_8UC1},
      {"2.png", grey + "-depth 2", CV_8UC1},
      {"4.png", grey + "-depth 4 -interlace PNG", CV_8UC1},
      {"16.png", grey, CV_16UC1},
      {"alpha.png", "-colorspace Gray -depth 8", CV_8UC2},
      {"palette.png", "-alpha off -colors 9 -define png:format=png8", CV_8UC3},
      {"clear.png", "-colors 9 -define png:format=png8", CV_8UC4},
      {"colour.png", "-interlace PNG", CV_16UC4},
      {"big-endian.tif", grey + "-define tiff:endian=msb -compress lzw", CV_16UC1},
      {"tiled.tif", "-define tiff:tile-geometry=16x16 -depth 8", CV_8UC4},
      {"planes.tif", "-alpha off -interlace plane -define tiff:rows-per-strip=4", CV_16UC3},
      {"float.tif", "-alpha off -depth 32 " + floats, CV_32FC3},
      {"double.tif", grey + "-depth 64 " + floats, CV_32FC1},
      {"palette.tif", "-alpha off -posterize 4 -type Palette -orient RightTop", CV_8UC3},
      {"bitmap.tif", grey + "-threshold 50% -compress Group4 -orient BottomLeft", CV_8UC1},
      {"4.tif", "-alpha off -depth 4", CV_8UC3},
      {"jpeg.tif", "-alpha off -depth 8 -compress JPEG", CV_8UC3},
      {"colour.bmp", "-alpha off -depth 8", CV_8UC3},
      {"alpha.bmp", "-depth 8", CV_8UC4},
      {"old.bmp", "-alpha off -depth 8 -define bmp:format=bmp2", CV_8UC3},
      {"runs.bmp", "-alpha off -depth 8 -colors 99 -depth 8 -compress RLE", CV_8UC3},
      {"4.bmp", "-alpha off -posterize 2 -type Palette -compress none", CV_8UC3},
      {"1.bmp", grey + "-threshold 50% -type Bilevel", CV_8UC1},
      {"lossless.webp", "-define webp:lossless=true", CV_8UC4},
      {"lossy.webp", "-alpha off", CV_8UC3},
      {"progressive.jpg", "-alpha off -interlace JPEG", CV_8UC3},
      {"text.pgm", grey + "-compress none", CV_16UC1},
      {"binary.ppm", "-alpha off", CV_16UC3},
      {"big-endian.pfm", "-alpha off -endian MSB", CV_32FC3},
      {"little-endian.pfm", grey + "-endian LSB", CV_32FC1},
  };
  const ScratchFolder folder;
  folder.write("source.png", encode_image("a.png", random_image({37, 21}, CV_16UC4)));
  for (const Saved& kind : kinds) {
    CAPTURE(kind.name);
    magick(folder, fmt::format("source.png {} {}", kind.how, kind.name));
    const cv::Mat image = read_image(folder / kind.name);
    REQUIRE(image.type() == kind.type);
    CHECK(distance(image, seen_by_magick(folder, kind.name, image)) < 1e-4);
  }
}

TEST_CASE("what we write, both we and another program read back") {
  const ScratchFolder folder;
  const auto [name, type] = GENERATE(table<std::string, int>({{"a.png", CV_8UC2},
                                                              {"a.PNG", CV_16UC3},
                                                              {"a.tif", CV_16UC2},
                                                              {"a.tiff", CV_8UC4},
                                                              {"a.tif", CV_32FC3},
                                                              {"a.bmp", CV_8UC1},
                                                              {"a.bmp", CV_8UC3},
                                                              {"a.bmp", CV_8UC4},
                                                              {"a.webp", CV_8UC3},
                                                              {"a.pgm", CV_16UC1},
                                                              {"a.ppm", CV_8UC3},
                                                              {"a.pfm", CV_32FC1},
                                                              {"a.pfm", CV_32FC3},
                                                              {"a.npy", CV_16UC3},
                                                              {"a.npy", CV_32FC1}}));
  INFO(name);
  for (const cv::Size size : {cv::Size(1, 1), {9, 1}, {301, 450}}) {
    const cv::Mat image = random_image(size + cv::Size(1, 1), type)(cv::Rect({}, size));
    CHECK(distance(read_image(folder.write(name, encode_image(name, image))), image) == 0);
    if (name != "a.npy") CHECK(distance(seen_by_magick(folder, name, image), image) < 1e-4);
  }
}

TEST_CASE("a JPEG is turned upright by its EXIF orientation") {
  const ScratchFolder folder;
  const std::string plain = encode_image("a.jpg", random_image({24, 16}, CV_8UC3));
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const std::string exif =
        "\xFF\xE1\0\x22"
        "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0"s +
        orientation + std::string(6, '\0');
    const cv::Mat image = read_image(folder.write("a.jpg", std::string(plain).insert(2, exif)));
    CHECK(image.cols == (orientation < 5 ? 24 : 16));
    CHECK(distance(image, seen_by_magick(folder, "a.jpg", image)) == 0);
  }
}

TEST_CASE("a PFM's scale gives only the byte order") {
  CHECK(decode_image("a", "Pf\n1 1\n-0.003922\n\0\0\x80\x3F"s).at<float>(0) == 1);
}

TEST_CASE("a truncated image is refused, wherever it was cut") {
  for (const Path name : {"a.png", "a.jpg", "a.tif", "a.ppm", "a.npy", "a.bmp", "a.webp"}) {
    const std::string bytes = encode_image(name, random_image({16, 16}, CV_8UC3));
    // A TIFF ends in a table that the pixels can do without.
    const std::size_t needed = bytes.size() - (name == "a.tif" ? 20 : 0);
    for (std::size_t length = 0; length < needed; length += 3) {
      CAPTURE(name, length);
      CHECK_THROWS_AS(decode_image(name, bytes.substr(0, length)), FileError);
    }
  }
}

TEST_CASE("a JPEG is refused if pixels are missing inside it, but not for stray bytes") {
  const std::string jpeg = encode_image("a.jpg", random_image({64, 64}, CV_8UC3));
  CHECK_THROWS_WITH(decode_image("a", std::string(jpeg).erase(jpeg.size() - 400, 398)),
                    ContainsSubstring("truncated or damaged"));
  const std::string padded = std::string(jpeg).insert(jpeg.find("\xFF\xC0"), "stray");
  CHECK(distance(decode_image("a", padded), decode_image("a", jpeg)) == 0);
}

TEST_CASE("a header may not claim more than the limits, or than its file holds") {
  CHECK_THROWS_WITH(decode_image("a", "P5 100000 100000 255 x"),
                    ContainsSubstring("500 megapixels"));
  CHECK_THROWS_WITH(decode_image("a", "Pf 20000 20000 -1 x"), ContainsSubstring("too short"));
  std::string jpeg = encode_image("a.jpg", random_image({8, 8}, CV_8UC1));
  jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\x4E\x20\x4E\x20");
  CHECK_THROWS_WITH(decode_image("a", jpeg), ContainsSubstring("too short for 20000 × 20000"));
  const cv::Mat small = random_image({8, 8}, CV_8UC1);
  const std::string side = little_endian(20'000, 4);
  CHECK_THROWS_WITH(decode_image("a", encode_image("a.bmp", small).replace(18, 8, side + side)),
                    ContainsSubstring("too short for 20000 × 20000"));
  std::string fits = encode_image("a.fits", small);
  for (const char* axis : {"NAXIS1", "NAXIS2"}) fits.replace(fits.find(axis) + 25, 5, "20000");
  CHECK_THROWS_WITH(decode_image("a", fits), ContainsSubstring("too short for 20000 × 20000"));
}

TEST_CASE("nothing is dropped or clamped silently") {
  CHECK_THROWS_WITH(check_image_format("a.jpg", CV_16UC3), ContainsSubstring("cannot hold 16-bit"));
  CHECK_THROWS_WITH(check_image_format("a.ppm", CV_8UC4), ContainsSubstring("alpha"));
  CHECK_THROWS_WITH(check_image_format("a.png", CV_32FC1), ContainsSubstring(".pfm, .tif, .npy"));
  CHECK_THROWS_WITH(check_image_format("a.gif", CV_8UC1), ContainsSubstring("no image format"));
  CHECK_THROWS_WITH(encode_image("a.webp", cv::Mat1b(1, 16'384)),
                    ContainsSubstring("16383 pixels"));
  const ScratchFolder folder;
  magick(folder, "-size 4x4 xc:black xc:white film.webp");
  CHECK_THROWS_WITH(read_image(folder / "film.webp"), ContainsSubstring("animation"));
  magick(folder, "-size 4x4 xc:red -colorspace CMYK print.jpg");
  CHECK_THROWS_WITH(read_image(folder / "print.jpg"), ContainsSubstring("CMYK"));
  magick(folder, "-size 4x4 xc:black xc:white stack.tif");
  CHECK_THROWS_WITH(read_image(folder / "stack.tif"), ContainsSubstring("several pages"));
}
