// The stereo command: its files, its calibrations and its refusals.

#include "catch.h"
#include "program.h"

#include <fmt/format.h>
#include <normprod/io/disparity_file.h>
#include <normprod/io/image.h>

#include <cmath>
#include <cstring>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

using namespace normprod;

namespace {

const std::string pair = "stereo left.png right.png --preset fast ";
// The sample's cameras.
constexpr double focal = 640;
constexpr double baseline = 0.12;
const cv::Matx33d intrinsics(focal, 0, 319.5, 0, focal, 199.5, 0, 0, 1);

void save(const UserFolder& folder, const char* name, const cv::Mat& image) {
  OutputFiles files;
  write_image(files, folder / name, image);
  files.commit();
}

template <int rows, int columns>
std::string numbers(const cv::Matx<double, rows, columns>& matrix, const char* between) {
  return fmt::to_string(fmt::join(matrix.val, between));
}

/// As OpenCV's FileStorage writes it, or with no tag as ROS does.
template <int rows, int columns>
std::string yaml(const char* key, const cv::Matx<double, rows, columns>& matrix,
                 const char* tag = " !!opencv-matrix") {
  return fmt::format("{}:{}\n   rows: {}\n   cols: {}\n   data: [ {} ]\n", key, tag, rows, columns,
                     numbers(matrix, ",\n       "));
}

cv::Matx34d projection(int view, double offset = 0) {
  return {focal, 0, 319.5 + view * offset, -view * focal * baseline, 0, focal, 199.5, 0, 0, 0,
          1,     0};
}

/// Cameras that distort, and are turned away from the sample's.
struct RawCameras {
  cv::Vec4d distortion{-0.15, 0.05, 0.001, -0.002};
  std::array<cv::Matx33d, 2> to_rectified;

  explicit RawCameras(const UserFolder& folder) {
    cv::Rodrigues(cv::Vec3d(0.02, 0.01, 0.015), to_rectified[0]);
    cv::Rodrigues(cv::Vec3d(-0.02, -0.01, -0.01), to_rectified[1]);
    cv::Mat2f pixels(400, 640);
    pixels.forEach([](cv::Vec2f& pixel, const int* at) { pixel = cv::Vec2f(at[1], at[0]); });
    for (const int view : {0, 1}) {
      const char* name = view == 0 ? "left.png" : "right.png";
      cv::Mat sources;
      cv::undistortPoints(pixels.reshape(2, 1), sources, intrinsics, distortion, to_rectified[view],
                          intrinsics);
      cv::Mat raw;
      cv::remap(read_image(folder / name), raw, sources.reshape(2, 400), {}, cv::INTER_CUBIC,
                cv::BORDER_REPLICATE);
      save(folder, name, raw);
    }
  }
};

void refused(const UserFolder& folder, const std::string& words, int status,
             const std::string& cause) {
  const UserFolder::Run run = folder.normprod(pair + words);
  CHECK(run.status == status);
  CHECK_THAT(run.err, ContainsSubstring(cause));
}

}  // namespace

TEST_CASE("each preset matches the sample, and all but fast close the gap") {
  const UserFolder folder;
  const std::string preset = GENERATE("fast", "accurate", "plain");
  const auto report =
      folder.report("stereo left.png right.png --truth truth.pfm --preset " + preset);
  CHECK(report["errors"]["bad_2"] < (preset == "plain" ? 12 : 2));
  CHECK(report["warnings"].empty());
  if (preset != "fast") CHECK(report["relative_gap"] <= 0.01);
}

TEST_CASE("masked and doubtful pixels are blank in the map, KITTI's PNG and the cloud") {
  const UserFolder folder;
  cv::Mat1b mask(400, 640, 1);
  mask.rowRange(0, 10) = 0;
  save(folder, "keep.png", mask);
  const std::string masked = pair + "--min-disparity 0 --mask keep.png --min-confidence 0.1 ";
  folder.report(masked + "-o d.pfm --confidence c.tif --calibration calib.txt --cloud cloud.ply");
  folder.report(masked + "-o d.png --kitti");
  const cv::Mat1f disparity = read_image(folder / "d.pfm");
  const cv::Mat known = disparity < INFINITY;
  CHECK(cv::countNonZero(known != ((read_image(folder / "c.tif") >= 0.1) & (mask != 0))) == 0);
  const cv::Mat1f kitti = decode_disparity(read_image(folder / "d.png"), 256);
  CHECK(cv::countNonZero(known != (kitti < INFINITY)) == 0);
  CHECK(cv::norm(kitti, disparity, cv::NORM_INF, known) <= 1.0 / 256);

  const std::string cloud = folder.read("cloud.ply");
  const std::size_t body = cloud.find("end_header\n") + 11;
  CHECK_THAT(cloud.substr(0, body),
             ContainsSubstring(fmt::format("element vertex {}\n", cv::countNonZero(known))));
  REQUIRE(cloud.size() == body + 15 * static_cast<std::size_t>(cv::countNonZero(known)));
  cv::Vec3f point;
  std::memcpy(point.val, &cloud[body], sizeof point);
  const cv::Vec3d seen = intrinsics * cv::Vec3d(point) / point[2];
  const cv::Point pixel(cvRound(seen[0]), cvRound(seen[1]));
  CHECK(point[2] == Approx(focal * baseline / disparity(pixel)));
  CHECK(static_cast<std::uint8_t>(cloud[body + 12]) ==
        read_image(folder / "left.png").at<cv::Vec3b>(pixel)[2]);
}

TEST_CASE("every kind of calibration of rectified images gives metres") {
  const UserFolder folder;
  const std::string left = numbers(projection(0), " ");
  const std::string right = numbers(projection(1, 7), " ");
  const auto [name, text] = GENERATE_COPY(table<std::string, std::string>({
      {"a.txt",
       "\xEF\xBB\xBF# ours\r\n cam0 =[ 640 0 319.5 ;0\t640 199.5; 0 0 1 ] \r\n\r\ndoffs= "
       "7\r\nbaseline=120"},
      {"a.txt", fmt::format("P0: {0}\nP1: {0}\nP2: {0}\nP3: {1}\n", left, right)},
      {"a.txt", fmt::format("calib_time: 09-Jan-2012 13:57:47\nS_rect_00: 6.4e+02 "
                            "4e+02\nP_rect_00: {}\nP_rect_01: {}\n",
                            left, right)},
      {"a.yml --baseline-unit m",
       "%YAML:1.0\n---\n" + yaml("P1", projection(0)) + yaml("P2", projection(1, 7))},
      {"a.yml --baseline-unit mm",
       "%YAML:1.0\n" + yaml("Q", cv::Matx44d(1, 0, 0, -319.5, 0, 1, 0, -199.5, 0, 0, 0, focal, 0, 0,
                                             1 / 120.0, 7 / 120.0))},
  }));
  CAPTURE(text);
  folder.write(name.substr(0, 5), text);
  folder.report(pair + "-o d.pfm --min-confidence 0 --depth z.pfm --calibration " + name);
  const cv::Mat expected = focal * baseline / (read_image(folder / "d.pfm") + 7);
  CHECK(cv::norm(read_image(folder / "z.pfm"), expected, cv::NORM_INF) < 1e-4);
}

TEST_CASE("a focal length and a baseline give metres, or 16-bit steps, up to a depth") {
  const UserFolder folder;
  const std::string rig = pair + "--focal 640 --baseline 0.12 --min-confidence 0 ";
  CHECK(folder.report(rig + "-o d.pfm --depth z.pfm")["camera"] ==
        nlohmann::json{{"fx", 640}, {"fy", 640}, {"cx", 319.5}, {"cy", 199.5}, {"baseline", 0.12}});
  cv::Mat metres = read_image(folder / "z.pfm");
  CHECK(cv::norm(metres, focal * baseline / read_image(folder / "d.pfm"), cv::NORM_INF) < 1e-4);

  const auto report = folder.report(
      rig + "--principal-point 300,210 --max-depth 2 --depth z.png --depth-scale 1000");
  CHECK(report["camera"]["cy"] == 210);
  REQUIRE(cv::countNonZero(metres > 2) > 0);
  REQUIRE(cv::countNonZero(metres < 2) > 0);
  const cv::Mat steps = read_image(folder / "z.png");
  CHECK(steps.type() == CV_16U);
  CHECK(cv::norm(cv::Mat1f(steps), metres.setTo(0, metres > 2) * 1000, cv::NORM_INF) < 0.51);
  CHECK_THAT(folder.report(rig + "--depth z.png --depth-scale 30000")["warnings"].at(0),
             ContainsSubstring("16 bits reach 2.18"));

  refused(folder, "--focal 640", 2, "--baseline");
  refused(folder, "--focal 640 --baseline 1 --calibration calib.txt", 2, "one or the other");
  refused(folder, "--focal 640 --baseline 1 --principal-point 300", 2, "X,Y");
}

TEST_CASE("by default the depth leaves out what is doubtful or too far, and the map stays dense") {
  const UserFolder folder;
  // The principal points lie apart, so that the wall is at about infinity.
  folder.write("far.txt", "cam0=[640 0 319.5; 0 640 199.5; 0 0 1]\ndoffs=-22\nbaseline=120");
  folder.report(
      "stereo left.png right.png --calibration far.txt -o d.pfm --confidence c.pfm --depth z.pfm");
  const cv::Mat disparity = read_image(folder / "d.pfm");
  const cv::Mat sure = read_image(folder / "c.pfm") >= 0.9;
  CHECK(cv::checkRange(disparity));
  REQUIRE(cv::countNonZero(~sure & (disparity >= 23)) > 0);
  REQUIRE(cv::countNonZero(sure & (disparity > 22) & (disparity < 23)) > 0);
  CHECK(cv::countNonZero((read_image(folder / "z.pfm") < INFINITY) != (sure & (disparity >= 23))) ==
        0);
}

TEST_CASE("a sequence takes its frames in the order of their numbers") {
  const UserFolder folder;
  folder.shell("mkdir l r; for n in 9 10; do cp left.png l/$n.png; cp right.png r/$n.png; done");
  cv::Mat noisier = read_image(folder / "left.png");
  noisier.col(300) += cv::Scalar::all(1);
  save(folder, "l/10.png", noisier);
  folder.report(pair + "-o d.pfm");
  CHECK(folder.normprod("stereo l r --preset fast --sequence -o out").status == 0);
  CHECK(folder.read("out/9.pfm") == folder.read("d.pfm"));
  CHECK(folder.read("out/10.pfm") == folder.read("d.pfm"));
}

TEST_CASE("frames that hold both views need a layout, alone or in a folder") {
  const UserFolder folder;
  cv::Mat frame;
  cv::hconcat(read_image(folder / "left.png"), read_image(folder / "right.png"), frame);
  folder.shell("mkdir frames");
  save(folder, "frames/a.png", frame);
  for (const char* words : {"stereo frames/a.png", "stereo frames -o out"}) {
    CHECK_THAT(folder.normprod(words).err, ContainsSubstring("--layout side-by-side"));
  }
  const std::string rest = " --calibration calib.txt -o ";
  folder.report(pair + rest + "d.pfm");
  CHECK(
      folder.normprod("stereo frames --preset fast --layout side-by-side" + rest + "out").status ==
      0);
  CHECK(folder.read("out/a.pfm") == folder.read("d.pfm"));
}

TEST_CASE("raw images are rectified") {
  const UserFolder folder;
  const RawCameras raw(folder);
  CHECK(folder.report(pair + "--truth truth.pfm")["warnings"].size() == 1);

  std::string kitti;
  for (const int view : {0, 1}) {
    folder.write(fmt::format("{}.yaml", view),
                 "image_width: 640\nimage_height: 400\ndistortion_model: plumb_bob\n" +
                     yaml("camera_matrix", intrinsics, "") +
                     yaml("distortion_coefficients", raw.distortion, "") +
                     yaml("rectification_matrix", raw.to_rectified[view], "") +
                     yaml("projection_matrix", projection(view), ""));
    kitti += fmt::format(
        "S_0{0}: 640 400\nS_rect_0{0}: 640 400\nK_0{0}: {1}\nD_0{0}: {2}\nR_rect_0{0}: "
        "{3}\nP_rect_0{0}: {4}\n",
        view + 2, numbers(intrinsics, " "), numbers(raw.distortion, " "),
        numbers(raw.to_rectified[view], " "), numbers(projection(view), " "));
  }
  folder.write("kitti.txt", kitti);
  for (const char* files : {"1.yaml --calibration 0.yaml", "kitti.txt"}) {
    const auto report = folder.report(pair + "--truth truth.pfm --calibration " + files);
    CHECK(report["errors"]["mean_error"] < 0.4);
    CHECK(report["warnings"].empty());
  }

  // With the pose alone the rectified view is another, so compare distances to one ball.
  const cv::Matx33d back = raw.to_rectified[1].t();
  folder.write("in.yml", yaml("M1", intrinsics) + yaml("D1", raw.distortion) +
                             yaml("M2", intrinsics) + yaml("D2", raw.distortion));
  folder.write("ex.yml",
               yaml("R", back * raw.to_rectified[0]) + yaml("T", back * cv::Vec3d(-12, 0, 0)));
  const std::string opencv = "--calibration in.yml --calibration ex.yml --depth z.pfm ";
  folder.report(pair + opencv + "--baseline-unit cm --lens pinhole");
  const cv::Point ball(225, 255);
  CHECK(cv::Mat1f(read_image(folder / "z.pfm"))(ball) ==
        Approx(focal * baseline / read_image(folder / "truth.pfm").at<float>(ball)).epsilon(0.02));
  refused(folder, opencv + "--lens pinhole", 2, "--baseline-unit");
  refused(folder, opencv + "--baseline-unit cm", 2, "--lens");
  refused(folder, "--calibration in.yml", 1, "extrinsics");
  refused(folder, "--calibration ex.yml", 1, "intrinsics");
  refused(folder, "--calibration 0.yaml", 1, "one camera");
}

TEST_CASE("fisheye images are rectified, unless that was done already") {
  const UserFolder folder;
  for (const int view : {0, 1}) {
    folder.write(fmt::format("{}.yaml", view),
                 "image_width: 640\nimage_height: 400\ndistortion_model: equidistant\n" +
                     yaml("camera_matrix", intrinsics, "") +
                     yaml("distortion_coefficients", cv::Matx14d::zeros(), "") +
                     yaml("rectification_matrix", cv::Matx33d::eye(), "") +
                     yaml("projection_matrix", projection(view), ""));
  }
  const std::string calibrated =
      pair + "--calibration 0.yaml --calibration 1.yaml --truth truth.pfm --left-view view.png ";
  const cv::Mat left = read_image(folder / "left.png");
  folder.report(calibrated + "--rectified");
  CHECK(cv::norm(read_image(folder / "view.png"), left, cv::NORM_INF) == 0);

  // An equidistant lens puts a ray at focal × its angle, and a pinhole at focal × the tangent.
  const cv::Vec2d centre(intrinsics(0, 2), intrinsics(1, 2));
  cv::Mat2f sources(left.size());
  sources.forEach([&](cv::Vec2f& source, const int* at) {
    const cv::Vec2d ray = cv::Vec2d(at[1], at[0]) - centre;
    const double angle = cv::norm(ray) / focal;
    source = centre + ray * (std::tan(angle) / angle);
  });
  for (const char* name : {"left.png", "right.png"}) {
    cv::Mat raw;
    cv::remap(read_image(folder / name), raw, sources, {}, cv::INTER_CUBIC, cv::BORDER_REPLICATE);
    save(folder, name, raw);
  }
  CHECK(folder.report(calibrated)["errors"]["mean_error"] < 0.4);
  CHECK(cv::PSNR(read_image(folder / "view.png"), left) > 28);
}

TEST_CASE("a faulty calibration is refused with its line and cause") {
  const UserFolder folder;
  const std::string camera = "cam0=[640 0 319.5; 0 640 199.5; 0 0 1]\ndoffs=0\n";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {camera, "no 'baseline'"},
           {camera + "baseline=120,5", "c.txt:3: 'baseline' holds '120,5'"},
           {camera + "baseline=-1", "positive"},
           {camera + "baseline=1\nbaseline=2", "c.txt:4: 'baseline' is given twice"},
           {camera + "baseline=1\nwidth=2560\nheight=1600", "2560 × 1600"},
           {"cam0=[1 2 3]", "holds 3 numbers, and needs 9"},
           {"a:\n  data: [1,\n", "YAML"},
           {"focal = 3", "no stereo calibration"}}) {
    folder.write("c.txt", text);
    refused(folder, "--calibration c.txt", 1, cause);
  }
}

TEST_CASE("outputs that cannot hold the result are refused") {
  const UserFolder folder;
  refused(folder, "-o d.jpg", 1, "d.jpg");
  refused(folder, "--depth z.pfm", 2, "--calibration");
  refused(folder, "-o d.pfm --kitti", 2, ".png");
  refused(folder, "-o d.png --kitti --max-disparity 300", 2, "255");
  refused(folder, "-o d.pfm --sequence", 2, "two folders");
  refused(folder, "-o d.pfm --max-memory 5M", 1, "MB");
  save(folder, "truth.png", cv::Mat1b(400, 640, 80));
  refused(folder, "--truth truth.png", 1, "--truth-scale");
  CHECK(folder.normprod("stereo right.png left.png --kitti -o d.png").status == 1);
  CHECK(!folder.has("d.png"));
}
