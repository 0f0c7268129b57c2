// The calibrations that come with Middlebury's and KITTI's pairs.

#include "stereo/dialects/parts.h"

#include <fmt/core.h>

namespace normprod::calibration {

Calibration read_middlebury(const Source& source) {
  const Entries entries = source.merged();
  const Matrix left = intrinsics_of(entries.at({"cam0"}));
  const Entry* doffs = entries.find({"doffs"});
  const double offset = doffs ? doffs->number() : intrinsics_of(entries.at({"cam1"}))[2] - left[2];
  const Entry& baseline = entries.at({"baseline"});
  if (baseline.number() <= 0) baseline.fail("must be positive");
  const Cameras cameras{
      RectifiedCamera::at(0, 0, {left[0], left[4], left[2], left[5]}),
      RectifiedCamera::at(baseline.number(), 0, {left[0], left[4], left[2] + offset, left[5]})};
  return {{.rectified = cameras, .metres_per_unit = 1e-3},
          "Middlebury",
          check_stated_size(entries, source.images)};
}

Calibration read_kitti(const Source& source) {
  const Entries entries = source.merged();
  const CalibratedImages& images = source.images;
  const bool has_colour = entries.find({"P_rect_02", "P2"}) != nullptr;
  const bool has_grey = entries.find({"P_rect_00", "P0"}) != nullptr;
  const int first = has_colour && (images.colour || !has_grey) ? 2 : 0;
  const auto key = [&](std::string_view stem, int view) {
    return fmt::format("{}{}", stem, first + view);
  };
  const auto entry = [&](std::string_view stem, int view) -> const Entry& {
    return entries.at({key(stem, view)});
  };
  const std::string_view projection = entries.find({key("P", 0)}) ? "P" : "P_rect_0";
  Cameras cameras = projections_of(entry(projection, 0), entry(projection, 1));

  const Entry* raw_size = entries.find({key("S_0", 0)});
  const Entry* rectified_size = entries.find({key("S_rect_0", 0)});
  Calibration calibration{{.metres_per_unit = 1},
                          fmt::format("KITTI, cameras {} and {}", first, first + 1),
                          check_stated_size(entries, images) || rectified_size != nullptr};
  if (raw_size && rectified_size &&
      raw_size->array<2>() == std::array<double, 2>{1.0 * images.width, 1.0 * images.height}) {
    const auto [width, height] = rectified_size->array<2>();
    if (std::min(width, height) < 1 || std::max(width, height) > 2.0 * images.width) {
      rectified_size->fail("is far from the raw images' size");
    }
    calibration.rig.rectified_size = {static_cast<int>(width), static_cast<int>(height)};
    set_lenses(calibration, {intrinsics_of(entry("K_0", 0)), entry("D_0", 0)},
               {intrinsics_of(entry("K_0", 1)), entry("D_0", 1)});
    calibration.may_be_fisheye = false;
    for (const int view : {0, 1}) cameras[view].rotation = rotation_of(entry("R_rect_0", view));
  } else if (rectified_size) {
    check_size(*rectified_size, rectified_size->array<2>(), images);
  }
  calibration.rig.rectified = cameras;
  return calibration;
}

}  // namespace normprod::calibration
