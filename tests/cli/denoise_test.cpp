#include "catch.h"
#include "program.h"

#include <normprod/io/image.h>

TEST_CASE("denoise says what it found, and writes the picture and its uncertainty") {
  const UserFolder folder;
  const auto report =
      folder.report("denoise noisy.png --truth clean.png -o out.png --confidence doubt.tif");
  CHECK(report["settings"]["noise"] == "gaussian");
  CHECK(report["settings"]["sigma"].get<double>() == Approx(25).epsilon(0.05));
  CHECK(report["lower_bound"] <= report["energy"]);
  CHECK(report["warnings"].empty());
  CHECK(report["errors"]["psnr"] > 30);
  const cv::Mat doubt = normprod::read_image(folder / "doubt.tif");
  CHECK(doubt.type() == CV_32F);
  CHECK(doubt.size() == normprod::read_image(folder / "out.png").size());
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
