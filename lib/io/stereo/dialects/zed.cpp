// The factory calibration of a Stereolabs ZED, which has sections for each video mode.

#include "stereo/dialects/parts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace normprod::calibration {
namespace {

struct Mode {
  std::string_view name;
  int width;
  int height;
};
constexpr std::array modes{Mode{"2K", 2208, 1242},  Mode{"FHD1200", 1920, 1200},
                           Mode{"FHD", 1920, 1080}, Mode{"HD", 1280, 720},
                           Mode{"SVGA", 960, 600},  Mode{"VGA", 672, 376}};

std::string mode_of(const Entries& entries, const CalibratedImages& images) {
  Words sizes;
  for (const Mode& mode : modes) {
    if (mode.width == images.width && mode.height == images.height) return std::string(mode.name);
    sizes.push_back(fmt::format("{} × {}", mode.width, mode.height));
  }
  throw FileError(entries.path(),
                  fmt::format("the images' size is {} × {}, but a ZED's views are {}", images.width,
                              images.height, fmt::join(sizes, " or ")));
}

Lens lens_of(const Entries& entries, const std::string& side, const std::string& mode) {
  const Entries camera = entries.within(side + "_CAM_" + mode);
  const auto number = [&](const char* key) { return camera.at({key}).number(); };
  Lens lens{
      intrinsics_of({number("fx"), number("fy"), number("cx"), number("cy")}, camera.at({"fx"}))};
  // Newer cameras have a finer model of the distortion, which serves every mode.
  const Entries finer = entries.within(side + "_DISTO");
  const Entries& distortion = finer.find({"k1"}) ? finer : camera;
  lens.fisheye = distortion.find({"k4"}) && !distortion.find({"p1"});
  const Words keys = lens.fisheye ? Words{"k1", "k2", "k3", "k4"}
                                  : Words{"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"};
  for (const std::string& key : keys) lens.distortion.push_back(distortion.number_or_zero({key}));
  return lens;
}

}  // namespace

Calibration read_zed(const Source& source) {
  const Entries entries = source.merged();
  const std::string mode = mode_of(entries, source.images);
  const Entries stereo = entries.within("STEREO");
  const auto angle = [&](const std::string& key) {
    return stereo.at({key + '_' + mode, key}).number();
  };
  // Older files have no such offsets.
  const auto offset = [&](const std::string& key) {
    return stereo.number_or_zero({key + '_' + mode, key});
  };
  const Entry& baseline = stereo.at({"Baseline"});
  const RelativePose pose{rotation_of({angle("RX"), angle("CV"), angle("RZ")}, baseline),
                          {-baseline.number(), offset("TY"), offset("TZ")}};
  return {{.lenses = std::array{lens_of(entries, "LEFT", mode), lens_of(entries, "RIGHT", mode)},
           .pose = pose,
           .metres_per_unit = 1e-3},
          "ZED, " + mode,
          true};
}

}  // namespace normprod::calibration
