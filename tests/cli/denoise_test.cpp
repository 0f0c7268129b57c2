#include "catch.h"
#include "program.h"

#include <normprod/io/image.h>
#include <normprod/io/image_file.h>

#include <opencv2/core.hpp>

using namespace normprod;

TEST_CASE("denoise says what it found, and writes the picture and its uncertainty") {
  const UserFolder folder;
  const auto report =
      folder.report("denoise noisy.png --truth clean.png -o out.png --confidence doubt.tif");
  CHECK(report["settings"]["noise"] == "gaussian");
  CHECK(report["settings"]["sigma"].get<double>() == Approx(25).epsilon(0.05));
  CHECK(report["lower_bound"] <= report["energy"]);
  CHECK(report["warnings"].empty());
  CHECK(report["errors"]["psnr"] > 30);
  const cv::Mat doubt = read_image(folder / "doubt.tif");
  CHECK(doubt.type() == CV_32F);
  CHECK(doubt.size() == read_image(folder / "out.png").size());
}

TEST_CASE("--gap stops denoise on the free energy's gap, summed over the channels") {
  const UserFolder folder;
  REQUIRE(folder.shell("convert noisy.png -crop 64x64+0+0 +repage small.png").status == 0);
  const auto report = folder.report("denoise small.png --gap 0.01");
  CHECK(report["stop_reason"] == "gap");
  CHECK(report["free_energy_gap"] <= 0.01);
  CHECK(report["free_energy_bound"] <= report["free_energy"]);
}

TEST_CASE("flags override the noise found, and the preset's model") {
  const auto settings = UserFolder().report(
      "denoise noisy.png --preset plain --sigma 9 --smoothness potts --weight 0.5 --max-iterations "
      "1")["settings"];
  CHECK(settings["sigma"] == 9);
  CHECK(settings["patches"] == "none");
  CHECK(settings["smoothness"] == "potts");
  CHECK(settings["weight"] == 0.5);
}

TEST_CASE("what denoise cannot do is refused with the cause") {
  const UserFolder folder;
  for (const auto& [words, cause] : {std::pair{"noisy.png --mask left.png", "left.png: its size"},
                                     {"noisy.png --truth mask.png", "mask.png: the truth must"},
                                     {"noisy.png --noise impulse --sigma 3", "mixed"},
                                     {"mask.png --confidence doubt.tif", "--epsilon above 0"},
                                     {"noisy.png --max-memory 10M", "MB"},
                                     {"truth.pfm", "cannot hold"}}) {
    const auto run = folder.normprod(std::string("denoise -o out.png ") + words);
    CHECK(run.status != 0);
    CHECK_THAT(run.err, ContainsSubstring(cause));
    CHECK_FALSE(folder.has("out.png"));
  }
}

TEST_CASE("a stack comes back as a stack, or is refused by a format that holds one image") {
  const UserFolder folder;
  REQUIRE(folder.shell("convert noisy.png -crop 64x48+0+0 +repage -separate -compress lzw in.tif")
              .status == 0);
  const auto report =
      folder.report("denoise in.tif -o out.tif --confidence doubt.tif --output-type float32");
  CHECK(report["planes"].size() == 3);
  for (const char* name : {"out.tif", "doubt.tif"}) {
    const std::vector<cv::Mat> planes = read_image_file(folder / name).planes();
    REQUIRE(planes.size() == 3);
    CHECK(planes[2].type() == CV_32F);
  }
  for (const char* output : {"-o out.png", "--confidence doubt.png"}) {
    CHECK_THAT(folder.normprod(std::string("denoise in.tif ") + output).err,
               ContainsSubstring("cannot hold 3 pages or channels; use one of .tif, .fits"));
  }
}

TEST_CASE("the report says what the output's format drops") {
  const UserFolder folder;
  REQUIRE(folder.shell("convert noisy.png -crop 32x32+0+0 -units PixelsPerInch -density 300 in.jpg")
              .status == 0);
  CHECK(folder.report("denoise in.jpg -o out.png")["warnings"].empty());
  CHECK_THAT(folder.report("denoise in.jpg -o out.ppm")["warnings"].dump(),
             ContainsSubstring("dropped: resolution"));
}

#ifndef __SANITIZE_ADDRESS__  // Its shadow memory fits under no cap.
TEST_CASE("under a memory limit, denoise splits the job or says what it needs") {
  const UserFolder folder;
  REQUIRE(folder.shell("convert noisy.png -colorspace Gray -sample 1000x1000! big.png").status ==
          0);
  const std::string run = "normprod denoise big.png -o out.png --preset fast --threads 2";
  REQUIRE(folder.shell("ulimit -d 130000; " + run + " --report run.json").status == 0);
  CHECK_THAT(folder.read("run.json"), ContainsSubstring("overlapping tile"));
  CHECK_THAT(folder.shell("ulimit -d 60000; " + run).err, ContainsSubstring("MB of memory"));
}
#endif
