#pragma once

#include <functional>
#include <opencv2/core/matx.hpp>

namespace normprod::samples {

// In metres, with y up. Colours are linear RGB.
using Vector = cv::Vec3f;
using Colour = cv::Vec3f;

/// A place on a solid, in the solid's own axes.
struct Spot {
  Vector place;
  Vector normal;
  /// How much of the surface a pixel covers, across.
  float footprint = 0;
};

struct Finish {
  std::function<Colour(const Spot&)> paint;
  /// If set, rays pass wherever it is true.
  std::function<bool(const Spot&)> has_hole;
  /// If set, the light that it mirrors from a direction, given the cosine of the angle of view.
  std::function<Colour(const Vector& from, float cosine)> sheen;
  bool casts_shadow = true;
  /// It shows its paint whatever the light, as the sky does.
  bool glows = false;
};

enum class Form { box, ball, column, dome };

/// A box about its centre, cut to a quadric unless it stays a box.
class Solid {
 public:
  /// The rows of `axes` are the solid's own.
  Solid(Form form, const Vector& centre, const Vector& half_size, const cv::Matx33f& axes,
        Finish finish);

  /// If the ray enters before `distance`, updates that and the normal.
  bool hit(const Vector& origin, const Vector& direction, float& distance, Vector& normal) const;

  /// True if it lies wholly on the side of a plane that the plane's normal points away from.
  bool lies_behind(const Vector& place, const Vector& normal) const;

  Spot spot(const Vector& place, const Vector& normal, float footprint) const {
    return {axes_ * (place - centre_), axes_ * normal, footprint};
  }
  const Finish& finish() const { return finish_; }

 private:
  Form form_;
  Vector centre_;
  Vector half_size_;
  cv::Matx33f axes_;
  cv::Matx33f to_unit_;
  Finish finish_;
};

}  // namespace normprod::samples
