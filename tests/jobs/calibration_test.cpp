// Every dialect of calibration file gives the rig that was written to it.

#include "catch.h"
#include "scratch_folder.h"
#include "test_rig.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <normprod/io/calibration.h>
#include <normprod/io/image.h>
#include <normprod/vision/stereo_geometry.h>
#include <zip.h>

#include <opencv2/core/affine.hpp>
#include <regex>

using namespace normprod;

namespace {

using Files = std::vector<CalibrationFile>;
using Matrices = std::vector<std::pair<std::string, cv::Mat>>;

const TestRig rig{.size = {672, 376}};

template <int rows, int columns>
std::string joined(const cv::Matx<double, rows, columns>& matrix, const char* between = ", ") {
  return fmt::to_string(fmt::join(matrix.val, between));
}

Matrices raw_matrices(const std::array<std::string, 6>& keys = {"M1", "D1", "M2", "D2", "R", "T"}) {
  return {{keys[0], cv::Mat(rig.intrinsics[0])}, {keys[1], cv::Mat(rig.distortion[0])},
          {keys[2], cv::Mat(rig.intrinsics[1])}, {keys[3], cv::Mat(rig.distortion[1])},
          {keys[4], cv::Mat(rig.rotation())},    {keys[5], cv::Mat(rig.shift)}};
}

/// Written by OpenCV itself, which appends each matrix after the first.
Files storage(const char* name, const Matrices& matrices) {
  const ScratchFolder folder;
  for (const auto& [key, matrix] : matrices) {
    const int mode = folder.has(name) ? cv::FileStorage::APPEND : cv::FileStorage::WRITE;
    cv::FileStorage((folder / name).string(), mode).write(key, matrix);
  }
  return {{name, folder.read(name)}};
}

Files archive(const std::map<std::string, std::string>& members) {
  const ScratchFolder folder;
  zip_t* zip = zip_open((folder / "rig.npz").c_str(), ZIP_CREATE, nullptr);
  for (const auto& [key, bytes] : members) {
    zip_file_add(zip, (key + ".npy").c_str(), zip_source_buffer(zip, bytes.data(), bytes.size(), 0),
                 0);
  }
  REQUIRE(zip_close(zip) == 0);
  return {CalibrationFile::read(folder / "rig.npz")};
}

Files npz() {
  std::map<std::string, std::string> members{{"note", "no array"}};
  for (const auto& [key, matrix] : raw_matrices({"mtxL", "distL", "mtxR", "distR", "R", "T"})) {
    members[key] = encode_image("a.npy", cv::Mat1f(matrix));
  }
  return archive(members);
}

std::string kalibr_camera(int view, const char* indent, const char* model = "radtan") {
  const cv::Matx33d& k = rig.intrinsics[view];
  return fmt::format(
      "{0}camera_model: pinhole\n{0}intrinsics: [{1}]\n{0}distortion_model: {2}\n"
      "{0}distortion_coeffs: [{3}]\n{0}resolution: [672, 376]\n",
      indent, joined(cv::Vec4d(k(0, 0), k(1, 1), k(0, 2), k(1, 2))), model,
      joined(rig.distortion[view]));
}

std::string kalibr_rows(const char* key, const cv::Affine3d& motion) {
  std::string text = fmt::format("  {}:\n", key);
  for (int row = 0; row < 4; ++row)
    text += fmt::format("  - [{}]\n", joined(motion.matrix.row(row)));
  return text;
}

const cv::Affine3d pose(rig.turn, rig.shift);
const cv::Affine3d body(cv::Vec3d(0.1, 1.5, -0.3), cv::Vec3d(0.05, 0.02, -0.01));

Files kalibr(const std::string& first, const std::string& second, const char* model = "radtan") {
  return {{"chain.yaml", "cam0:\n" + first + kalibr_camera(0, "  ", model) + "cam1:\n" + second +
                             kalibr_camera(1, "  ", model)}};
}

CalibrationFile euroc(int view) {
  return {"sensor.yaml", fmt::format("T_BS:\n  cols: 4\n  rows: 4\n  data: [{}]\n{}",
                                     joined((view == 0 ? body : pose * body).inv().matrix),
                                     kalibr_camera(view, ""))};
}

CalibrationFile ros(int view, const char* model = "distortion_model: plumb_bob") {
  const TestRig::Rectification found = rig.rectification();
  return {
      "camera.yaml",
      fmt::format("image_width: 672\nimage_height: 376\n{}\ncamera_matrix:\n  data: [{}]\n"
                  "distortion_coefficients:\n  data: [{}]\nrectification_matrix:\n  data: [{}]\n"
                  "projection_matrix:\n  data: [{}]\n",
                  model, joined(rig.intrinsics[view]), joined(rig.distortion[view]),
                  joined(found.rotations[view]), joined(found.projections[view]))};
}

/// ROS's ost.txt, ZED's, KITTI's, and ORB-SLAM's keys.
Files from_template(const char* name, const std::string& for_each_camera, std::string text = {}) {
  const TestRig::Rectification found = rig.rectification();
  for (const int view : {0, 1}) {
    const cv::Matx33d& k = rig.intrinsics[view];
    const cv::Vec4d& d = rig.distortion[view];
    text += fmt::format(
        fmt::runtime(for_each_camera), fmt::arg("n", view),
        fmt::arg("side", view ? "RIGHT" : "LEFT"), fmt::arg("K", joined(k, " ")),
        fmt::arg("D", joined(d, " ")), fmt::arg("R", joined(found.rotations[view], " ")),
        fmt::arg("P", joined(found.projections[view], " ")),
        fmt::arg("each", fmt::format("fx={}\nfy={}\ncx={}\ncy={}\nk1={}\nk2={}\np1={}\np2={}",
                                     k(0, 0), k(1, 1), k(0, 2), k(1, 2), d[0], d[1], d[2], d[3])));
  }
  return {{name, text}};
}

Files zed(const std::string& more = {}) {
  return from_template("SN1.conf", "[{side}_CAM_HD]\nfx=1.5\n\n[{side}_CAM_VGA]\n{each}\n" + more,
                       "[STEREO]\nBaseline=80.0 ; mm\nTY=2\nTZ_VGA=1\nCV_HD=0.5\nCV_VGA=0.015\n"
                       "RX_VGA=-0.012\nRZ_VGA=0.008\n");
}

std::map<std::string, Files> text_dialects() {
  Matrices with_vector =
      raw_matrices({"cameraMatrixL", "distCoeffsL", "K_right", "D_r", "rot", "T"});
  with_vector[4].second = cv::Mat(rig.turn);
  return {
      {"OpenCV's YAML", storage("a.yml", raw_matrices())},
      {"OpenCV's XML", storage("a.xml", raw_matrices())},
      {"OpenCV's JSON", storage("a.json", raw_matrices())},
      {"other keys, and a rotation vector", storage("a.yml", with_vector)},
      {"Kalibr", kalibr("", kalibr_rows("T_cn_cnm1", pose))},
      {"Kalibr, from the IMU",
       kalibr(kalibr_rows("T_cam_imu", body), kalibr_rows("T_cam_imu", pose * body))},
      {"EuRoC", {euroc(0), euroc(1)}},
      {"ROS", {ros(1), ros(0)}},
      {"ost.txt",
       from_template("ost.txt",
                     "# oST version 5.0 parameters\n\n[image]\n\nwidth\n672\n\nheight\n376"
                     "\n\n[narrow_stereo/{side}]\n\ncamera matrix\n{K}\n\ndistortion\n{D}\n"
                     "\nrectification\n{R}\n\nprojection\n{P}\n\n")},
      {"KITTI", from_template("calib.txt",
                              "S_0{n}: 672 376\nS_rect_0{n}: 672 376\nK_0{n}: {K}\nD_0{n}: {D}\n"
                              "R_rect_0{n}: {R}\nP_rect_0{n}: {P}\n")},
      {"ORB-SLAM", from_template("a.yaml",
                                 "{side}.K:\n  data:[{K}]\n{side}.D:\n  data:[{D}]\n"
                                 "{side}.R:\n  data:[{R}]\n{side}.P:\n  data:[{P}]\n")},
      {"ZED", zed()}};
}

Calibration read(const Files& files) { return read_calibration(files, {672, 376}); }

void check_is_the_rig(const Files& files) {
  const StereoRig found = read(files).rig;
  REQUIRE(found.lenses);
  const auto close = [](const auto& numbers, const auto& matrix) {
    return cv::norm(cv::Mat(std::vector(numbers.begin(), numbers.end()), true),
                    cv::Mat(matrix).reshape(1, numbers.size()), cv::NORM_INF) < 1e-3;
  };
  const StereoGeometry geometry(found, rig.size);
  const TestRig::Rectification wanted = rig.rectification();
  for (const int view : {0, 1}) {
    Lens lens = (*found.lenses)[view];
    lens.distortion.resize(4);
    CHECK(close(lens.intrinsics, rig.intrinsics[view]));
    CHECK(close(lens.distortion, rig.distortion[view]));
    CHECK_FALSE(lens.fisheye);
    CHECK(close(geometry.cameras()[view].rotation, wanted.rotations[view]));
  }
  CHECK(geometry.focal_length() == Approx(wanted.projections[0](0, 0)));
  CHECK(geometry.baseline() == Approx(cv::norm(rig.shift)));
  CHECK(geometry.direction() == Direction::right);
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

}  // namespace

TEST_CASE("each text dialect gives the same rig, however it was saved") {
  struct Change {
    const char* pattern;
    const char* replacement;
  };
  for (const auto& [name, files] : text_dialects()) {
    for (const Change change : {Change{"\n", "\n"},
                                {"\n", "\r\n"},
                                {"\n", "\r"},
                                {"\n", " \t\n\n"},
                                {"\n$", ""},
                                {"^", "\xEF\xBB\xBF"},
                                {"^", "\n\n"},
                                {"([:,]) ", "$1\t  "},
                                {": ", ":\u00A0"},
                                {"=", " = "},
                                {R"(: ([\d\[]))", ":$1"},
                                {R"(([ =\[]-?)0\.(\d))", "$1.$2"},
                                {R"(([ =\[])(\d+\.\d+)([, \n]))", "$1+$2E+00$3"}}) {
      Files saved = files;
      for (CalibrationFile& file : saved) {
        file.bytes = std::regex_replace(file.bytes, std::regex(change.pattern), change.replacement);
      }
      CAPTURE(name, change.pattern, change.replacement, saved[0].bytes);
      check_is_the_rig(saved);
    }
  }
}

TEST_CASE("base64 and archives give the same rig") {
  for (const char* name : {"a.yml", "a.xml", "a.json"}) {
    const ScratchFolder folder;
    cv::FileStorage file((folder / name).string(), cv::FileStorage::WRITE_BASE64);
    for (const auto& [key, matrix] : raw_matrices()) {
      file.write(key, key == "T" ? cv::Mat(cv::Mat1f(matrix)) : matrix);
    }
    file.release();
    CAPTURE(folder.read(name));
    check_is_the_rig({CalibrationFile::read(folder / name)});
  }
  check_is_the_rig(npz());
}

TEST_CASE("a lens is a fisheye where the file says so, and in doubt where it does not") {
  for (const Files& files :
       {Files{ros(0, "distortion_model: equidistant"), ros(1, "camera_model: fisheye")},
        kalibr("", kalibr_rows("T_cn_cnm1", pose), "equidistant")}) {
    const Calibration calibration = read(files);
    for (const Lens& lens : calibration.rig.lenses.value()) CHECK(lens.fisheye);
    CHECK_FALSE(calibration.may_be_fisheye);
  }
  CHECK(read(storage("a.yml", raw_matrices())).may_be_fisheye);
  CHECK_FALSE(read({ros(0), ros(1)}).may_be_fisheye);
  CHECK_THROWS_WITH(read(kalibr("", kalibr_rows("T_cn_cnm1", pose), "fov")),
                    ContainsSubstring("chain.yaml:4: 'cam0.distortion_model' is 'fov'"));
}

TEST_CASE("a ZED's finer distortion takes the place of a mode's, and the size picks the mode") {
  const Calibration calibration = read(zed("[{side}_DISTO]\nk1=1\nk2=2\nk3=3\nk4=4\nk6=6\np1=7\n"));
  CHECK(calibration.rig.lenses.value()[1].distortion ==
        std::vector<double>{1, 2, 7, 0, 3, 4, 0, 6});
  CHECK_THROWS_WITH(read_calibration(zed(), {640, 480}), ContainsSubstring("672 × 376"));
}

TEST_CASE("Q gives the cameras that P1 and P2 do, whichever way the rig lies") {
  TestRig turned = rig;
  turned.shift = GENERATE(cv::Vec3d(-0.08, 0, 0), cv::Vec3d(0.08, 0, 0), cv::Vec3d(0, -0.08, 0));
  const TestRig::Rectification found = turned.rectification(1, 0);
  Matrices matrices = raw_matrices();
  matrices.back().second = cv::Mat(turned.shift);
  matrices.emplace_back("Q", found.q);
  const auto cameras = read(storage("a.yml", matrices)).rig.rectified.value();
  for (const int view : {0, 1}) {
    CHECK(cv::norm(cv::Matx34d(cameras[view].projection.data()), found.projections[view]) < 1e-6);
  }
}

TEST_CASE("a calibration that would mislead is refused with its cause") {
  Matrices transposed = raw_matrices();
  transposed[0].second = cv::Mat(rig.intrinsics[0].t());
  CHECK_THROWS_WITH(read(storage("a.xml", transposed)),
                    ContainsSubstring("a.xml:3: 'M1'") && ContainsSubstring("transpose"));
  CHECK_THROWS_WITH(read({ros(0), ros(0)}), ContainsSubstring("both cameras in one place"));
  CHECK_THROWS_WITH(read({euroc(0)}), ContainsSubstring("one camera"));
  CHECK_THROWS_WITH(read_calibration(Files{euroc(0), euroc(1)}, {336, 188}),
                    ContainsSubstring("for a size of 672 × 376"));
}

TEST_CASE("sizes and nesting have limits") {
  for (const auto& [name, text, cause] : std::vector<std::array<std::string, 3>>{
           {"a.yml", repeated("[", 5000), "16 deep"},
           {"a.yml", repeated("- ", 5000), "16 deep"},
           {"a.xml", repeated("<a>", 5000), "16 deep"},
           {"a.yml", repeated(",", 500'000), "items at most"},
           {"a.yml", ",", "not valid YAML"},
           {"a.yml", "a: &a [1]\n" + repeated("b: &b [*a, *a]\nc: &a [*b, *b]\n", 50) + "Q: *a",
            "over 20"},
           {"a.xml", "<!DOCTYPE a [<!ENTITY b 'c'>]><a/>", "DOCTYPE"},
           {"a.txt", repeated(std::string(1000, ' '), 10'001), "10 MB"},
           {"a.npz", "PK\3\4" + repeated("PK\1\2", 2000), "1000 arrays"}}) {
    CHECK_THROWS_WITH(read({{name, text}}), ContainsSubstring(cause));
  }
  CHECK_THROWS_WITH(read(archive({{"Q", encode_image("a.npy", cv::Mat1f::zeros(500, 500))}})),
                    ContainsSubstring("large array"));
}

TEST_CASE("a damaged file of any dialect is read, or refused as a file") {
  std::map<std::string, Files> all = text_dialects();
  all["npz"] = npz();
  cv::RNG random(1);
  for (const auto& [name, files] : all) {
    int refused = 0;
    for (int round = 0; round < 100; ++round) {
      Files damaged = files;
      std::string& bytes = damaged[0].bytes;
      const int at = random.uniform(0, static_cast<int>(bytes.size()));
      bytes[at] = static_cast<char>(random.uniform(1, 128));
      if (round % 2 == 0) bytes.resize(at);
      try {
        read(damaged);
      } catch (const FileError&) {
        ++refused;
      }
    }
    CAPTURE(name);
    CHECK(refused > 0);
  }
}
