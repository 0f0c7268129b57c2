#include "images/stereo_rig.h"

#include "images/stereo_options.h"

#include <normprod/core/errors.h>
#include <normprod/core/require.h>

#include <algorithm>
#include <cmath>

namespace normprod::jobs {
namespace {

/// A principal point lies within about a tenth of the centre, unless the images were cropped or
/// scaled. Past this factor, it is reported.
constexpr double off_centre = 1.2;

/// With fewer, nothing is concluded.
constexpr std::size_t least_tie_points = 40;
/// Another reading of the calibration wins if it explains this share of the tie points, and this
/// many times as many.
constexpr double convincing_share = 0.5;
constexpr double convincing_lead = 2;
/// A rig fits if it explains this share. Not all tie points are right.
constexpr double fitting_share = 0.4;
/// In thousandths of the images' longer side, which counts as at least 1000 pixels: what a good
/// calibration leaves, what an old one does, and what only a wrong one does.
constexpr double good_error = 0.75;
constexpr double drifted_error = 3;
constexpr double wrong_error = 10;

bool wants_metres(const Settings& settings) {
  return settings.has("depth") || settings.has("cloud");
}

[[noreturn]] void refuse(const std::string& cause) { throw InvalidInput("calibration", cause); }

std::optional<cv::Point2d> principal_point(const Settings& settings) {
  const std::optional<std::string> text = settings.text("principal-point");
  if (!text) return std::nullopt;
  const std::vector<std::string> parts = comma_separated(*text);
  const cv::Point2d point(parse_number(parts.front()).value_or(NAN),
                          parse_number(parts.back()).value_or(NAN));
  require<UsageError>(parts.size() == 2 && std::isfinite(point.x + point.y),
                      "{} is {}, but must be X,Y in pixels, such as 319.5,239.5",
                      settings.spell("principal-point"), in_quotes(*text));
  return point;
}

StereoRig rig_of_numbers(const Settings& settings, cv::Size size) {
  const cv::Point2d centre =
      principal_point(settings).value_or(cv::Point2d(size.width - 1, size.height - 1) / 2);
  const double focal = settings.number("focal").value_or(0);
  const Pinhole pinhole{focal, focal, centre.x, centre.y};
  return {.rectified =
              std::array{RectifiedCamera::at(0, 0, pinhole),
                         RectifiedCamera::at(settings.number("baseline").value_or(0), 0, pinhole)},
          .metres_per_unit = 1};
}

/// Fills in from the settings what the file leaves open.
StereoRig completed_rig(const Calibration& calibration, const Settings& settings) {
  StereoRig rig = calibration.rig;
  if (const auto metres = metres_per_unit(settings)) rig.metres_per_unit = metres;
  require<UsageError>(rig.metres_per_unit || !wants_metres(settings),
                      "the calibration does not say what unit its lengths are in; give {}",
                      settings.spell("baseline-unit"));
  if (!rig.lenses) return rig;
  require<UsageError>(
      !calibration.may_be_fisheye || settings.has("lens") || settings.flag("rectified"),
      "the calibration's four distortion coefficients suit two models; give {0} fisheye if "
      "cv::fisheye made it, and otherwise {0} pinhole",
      settings.spell("lens"));
  if (!settings.has("lens")) return rig;
  const bool fisheye = settings.text("lens") == "fisheye";
  for (Lens& lens : *rig.lenses) {
    require<UsageError>(calibration.may_be_fisheye || lens.fisheye == fisheye,
                        "the calibration is of a {} lens; leave out {}",
                        lens.fisheye ? "fisheye" : "pinhole", settings.spell("lens"));
    lens.fisheye = fisheye;
  }
  return rig;
}

/// For a calibration that states no size. Its depths are off by as much as the images were scaled.
void check_resolution(const StereoRig& rig, cv::Size size, std::vector<std::string>& warnings) {
  cv::Point2d implied;
  for (const int view : {0, 1}) {
    implied +=
        rig.lenses
            ? cv::Point2d((*rig.lenses)[view].intrinsics[2], (*rig.lenses)[view].intrinsics[5])
            : cv::Point2d((*rig.rectified)[view].pinhole().cx, (*rig.rectified)[view].pinhole().cy);
  }
  const auto [least, most] = std::minmax({implied.x / size.width, implied.y / size.height});
  if (most < off_centre && least > 1 / off_centre) return;
  const std::string doubt = fmt::format(
      "principal point suits a size of about {:.0f} × {:.0f}, but the images are {} × {}; scale or "
      "crop the calibration as the images were, or if it is right, state image_width and "
      "image_height in it",
      implied.x, implied.y, size.width, size.height);
  if (least > off_centre || most < 1 / off_centre) refuse("its " + doubt);
  warnings.push_back(fmt::format("The calibration's {}.", doubt));
}

/// One way in which a calibration may apply to two images.
struct Reading {
  bool rectified = false;
  bool exchanged = false;
};

/// Where the rig does not describe rectified images, ours stand in: they have the same rows.
StereoGeometry geometry_of(const StereoRig& rig, cv::Size size, Reading reading) {
  StereoGeometry geometry(rig, size);
  if (reading.rectified && rig.rectified) geometry.take_images_as_rectified();
  if (reading.rectified && !rig.rectified) geometry = {{.rectified = geometry.cameras()}, size};
  if (reading.exchanged) geometry.exchange_cameras();
  return geometry;
}

double pixels_of(double error, cv::Size size) {
  return error * std::max({1000, size.width, size.height}) / 1000;
}

Reading likeliest_reading(const StereoRig& rig, cv::Size size, const TiePoints& points,
                          Reading stated) {
  const auto share = [&](Reading reading) {
    return geometry_of(rig, size, reading).share_explained(points, pixels_of(good_error, size));
  };
  std::vector<Reading> others{{stated.rectified, true}};
  if (rig.lenses) others.insert(others.end(), {{!stated.rectified}, {!stated.rectified, true}});
  Reading best = stated;
  for (const Reading other : others) {
    if (share(other) > std::max(convincing_share, convincing_lead * share(best))) best = other;
  }
  return best;
}

/// Goes by the images where they overrule what was stated, and says so.
void check_reading(const StereoRig& rig, Reading stated, Reading found, const Settings& settings,
                   std::vector<std::string>& warnings) {
  if (found.rectified && !rig.rectified) {
    refuse(fmt::format(
        "{}, but this calibration has no P1 or Q to say at what focal length; give the raw images, "
        "or that rectification's {} and {} in place of this file",
        stated.rectified
            ? settings.spell("rectified") + " says that the images are rectified"
            : "the images are rectified already, as " + settings.spell("rectified") + " would say",
        settings.spell("focal"), settings.spell("baseline")));
  }
  if (stated.rectified && !found.rectified) {
    refuse(fmt::format("the images fit it only as raw ones; leave out {}",
                       settings.spell("rectified")));
  }
  if (found.rectified && !stated.rectified) {
    warnings.push_back(
        fmt::format("The images are rectified already, and were taken as such; {} says so.",
                    settings.spell("rectified")));
  }
  if (found.exchanged) {
    warnings.emplace_back(
        "The images are swapped: the first is from the calibration's second camera. The maps are "
        "of that first image.");
  }
}

void check_fit(const TiePoints& points, cv::Size size, const Settings& settings, CheckedRig& rig) {
  const auto fits = [&](double error) {
    return rig.geometry.share_explained(points, pixels_of(error, size)) > fitting_share;
  };
  if (fits(drifted_error)) return;
  const bool wrong = !fits(wrong_error);
  const std::string doubt = fmt::format(
      "does not fit the images: most points lie over {:.0f} px from where it allows. It may be for "
      "another rig, resolution or lens model, or the cameras have moved",
      pixels_of(wrong ? wrong_error : drifted_error, size));
  if (wrong && wants_metres(settings)) refuse("it " + doubt);
  rig.warnings.push_back(fmt::format("The calibration {}.", doubt));
}

std::string finding_of(const CheckedRig& rig, std::string_view kind) {
  constexpr std::array places{"", "; second camera on the left", "; second camera below",
                              "; second camera above"};
  const StereoGeometry& geometry = rig.geometry;
  return fmt::format("Calibration: {}; focal length {:.1f} px, baseline {:.4g}{}{}{}", kind,
                     geometry.focal_length(), geometry.baseline(), rig.in_metres ? " m" : "",
                     places.at(static_cast<std::size_t>(geometry.direction())),
                     geometry.rectifies() ? "; raw images, rectified" : "");
}

CheckedRig rig_of_calibration(const StereoInputs& inputs, const Settings& settings) {
  const Calibration& calibration = *inputs.calibration;
  const cv::Size size = inputs.left.size();
  const StereoRig rig = completed_rig(calibration, settings);
  std::vector<std::string> warnings;
  if (!calibration.states_size) check_resolution(rig, size, warnings);

  const TiePoints points = find_tie_points(inputs.left, inputs.right);
  const bool testable = points[0].size() >= least_tie_points;
  const Reading stated{.rectified = settings.flag("rectified") || !rig.lenses};
  const Reading found = testable ? likeliest_reading(rig, size, points, stated) : stated;
  check_reading(rig, stated, found, settings, warnings);

  CheckedRig checked{geometry_of(rig, size, found), rig.metres_per_unit.has_value(), {}, warnings};
  if (testable) check_fit(points, size, settings, checked);
  checked.finding = finding_of(checked, calibration.kind);
  return checked;
}

}  // namespace

void check_rig_settings(const Settings& settings, bool has_calibration) {
  for (const auto& [option, needed] :
       {std::pair{"focal", "baseline"}, {"baseline", "focal"}, {"principal-point", "focal"}}) {
    if (!settings.has(option)) continue;
    require<UsageError>(!has_calibration, "{} is for a pair with no {}; give one or the other",
                        settings.spell(option), settings.spell("calibration"));
    require<UsageError>(settings.has(needed), "{} needs {} too", settings.spell(option),
                        settings.spell(needed));
  }
  for (const char* option : {"depth", "cloud", "max-depth", "depth-scale"}) {
    require<UsageError>(has_calibration || settings.has("focal") || !settings.has(option),
                        "{} needs the cameras' {}, or their {} and {}", settings.spell(option),
                        settings.spell("calibration"), settings.spell("focal"),
                        settings.spell("baseline"));
  }
}

std::optional<CheckedRig> rig_of(const StereoInputs& inputs, const Settings& settings) {
  if (inputs.calibration) return rig_of_calibration(inputs, settings);
  if (!settings.has("focal")) return std::nullopt;
  const cv::Size size = inputs.left.size();
  CheckedRig rig{{rig_of_numbers(settings, size), size}, true};
  rig.finding = finding_of(rig, "as given");
  return rig;
}

}  // namespace normprod::jobs
