#include "stereo/dialects/parts.h"

#include <fmt/core.h>

#include <opencv2/calib3d.hpp>

namespace normprod::calibration {
namespace {

/// Allows for a rotation that was typed with two decimals.
constexpr double rotation_tolerance = 0.05;

/// 3 × 3 or 3 × 4.
template <std::size_t count>
std::array<double, count> checked_camera(const std::array<double, count>& matrix,
                                         const Entry& entry) {
  constexpr std::size_t row = count / 3;
  if (matrix[0] <= 0 || matrix[row + 1] <= 0) entry.fail("needs a positive focal length");
  if (std::abs(matrix[2 * row]) + std::abs(matrix[2 * row + 1]) > 1e-6) {
    entry.fail("must have a last row of 0 0 1; if it came from MATLAB, transpose it");
  }
  return matrix;
}

bool names_fisheye(const Entry& model) {
  const std::map<std::string, bool> fisheye{{"plumb_bob", false},
                                            {"rational_polynomial", false},
                                            {"radial-tangential", false},
                                            {"radtan", false},
                                            {"pinhole", false},
                                            {"none", false},
                                            {"fisheye", true},
                                            {"equidistant", true},
                                            {"equi", true}};
  if (fisheye.contains(model.name())) return fisheye.at(model.name());
  model.fail(fmt::format(
      "is {}, but only plumb_bob, radtan, rational_polynomial and equidistant lenses are read",
      in_quotes(model.name())));
}

Lens lens_of(const LensEntries& entries) {
  Lens lens{entries.intrinsics, entries.distortion.numbers({0, 4, 5, 8, 12, 14}),
            entries.model != nullptr && names_fisheye(*entries.model)};
  if (!lens.fisheye) return lens;
  // Some drivers pad the coefficients with zeros.
  while (lens.distortion.size() > 4 && lens.distortion.back() == 0) lens.distortion.pop_back();
  if (lens.distortion.size() != 4) entries.distortion.fail("needs 4 numbers for a fisheye");
  return lens;
}

}  // namespace

Matrix intrinsics_of(const Entry& entry) { return checked_camera(entry.array<9>(), entry); }

Matrix intrinsics_of(const std::array<double, 4>& numbers, const Entry& entry) {
  const auto [fx, fy, cx, cy] = numbers;
  return checked_camera(Matrix{fx, 0, cx, 0, fy, cy, 0, 0, 1}, entry);
}

Matrix rotation_of(const Entry& entry) { return rotation_of(entry.numbers({3, 9}), entry); }

Matrix rotation_of(const std::vector<double>& numbers, const Entry& entry) {
  cv::Matx33d matrix;
  if (numbers.size() == 3) {
    cv::Rodrigues(cv::Vec3d(numbers.data()), matrix);
  } else {
    matrix = cv::Matx33d(numbers.data());
  }
  if (cv::norm(matrix * matrix.t() - cv::Matx33d::eye()) > rotation_tolerance ||
      cv::determinant(matrix) < 0) {
    entry.fail("is not a rotation");
  }
  return std::to_array(matrix.val);
}

Cameras projections_of(const Entry& first, const Entry& second) {
  const auto a = checked_camera(first.array<12>(), first);
  const auto b = checked_camera(second.array<12>(), second);
  if (a[3] == b[3] && a[7] == b[7]) {
    second.fail("puts both cameras in one place; calibrate them as a pair, not one by one");
  }
  return {RectifiedCamera{.projection = a}, RectifiedCamera{.projection = b}};
}

void set_lenses(Calibration& calibration, const LensEntries& first, const LensEntries& second) {
  const auto& lenses = calibration.rig.lenses.emplace(std::array{lens_of(first), lens_of(second)});
  calibration.may_be_fisheye = first.model == nullptr && second.model == nullptr &&
                               lenses[0].distortion.size() == 4 && lenses[1].distortion.size() == 4;
}

void check_size(const Entry& entry, std::array<double, 2> size, const CalibratedImages& images) {
  if (size[0] == images.width && size[1] == images.height) return;
  entry.fail(
      fmt::format("says that the calibration is for a size of {} × {}, but the images are "
                  "{} × {}; scale or crop the calibration as the images were",
                  size[0], size[1], images.width, images.height));
}

bool check_stated_size(const Entries& entries, const CalibratedImages& images) {
  const Entry* width = entries.find({"image_width", "image_size.width", "left.width", "width"});
  const Entry* height =
      entries.find({"image_height", "image_size.height", "left.height", "height"});
  if (width != nullptr && height != nullptr) {
    check_size(*width, {width->number(), height->number()}, images);
    return true;
  }
  const Entry* size = entries.find({"image_size", "img_size", "frame_size"});
  if (size == nullptr) return false;
  // A NumPy shape has the height first, but so has a turned image: that confirms nothing.
  const auto [first, second] = size->array<2>();
  if (first != second && first == images.height && second == images.width) return false;
  check_size(*size, {first, second}, images);
  return true;
}

void check_two_cameras(const std::vector<Entries>& cameras) {
  if (cameras.size() == 2) return;
  throw FileError(cameras.front().path(),
                  cameras.size() == 1 ? "this holds one camera; give the other's file as well"
                                      : "a rig has two cameras, and there are more here");
}

}  // namespace normprod::calibration
