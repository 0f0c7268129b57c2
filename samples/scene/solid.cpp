#include "solid.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

namespace normprod::samples {

Solid::Solid(Form form, const Vector& centre, const Vector& half_size, const cv::Matx33f& axes,
             Finish finish)
    : form_(form),
      centre_(centre),
      half_size_(half_size),
      axes_(axes),
      to_unit_(cv::Matx33f::diag(Vector::all(1).div(half_size)) * axes),
      finish_(std::move(finish)) {}

bool Solid::hit(const Vector& origin, const Vector& direction, float& distance,
                Vector& normal) const {
  const Vector from = to_unit_ * (origin - centre_);
  const Vector along = to_unit_ * direction;
  Vector entries;
  float leave = distance;
  for (int axis = 0; axis < 3; ++axis) {
    const float inverse = 1 / (along[axis] + 1e-20F);
    entries[axis] = -from[axis] * inverse - std::abs(inverse);
    leave = std::min(leave, -from[axis] * inverse + std::abs(inverse));
  }
  float enter = std::max({0.0F, entries[0], entries[1], entries[2]});
  if (enter >= leave) return false;
  Vector facing;
  for (int axis = 0; axis < 3; ++axis) facing[axis] = entries[axis] == enter ? -along[axis] : 0;
  if (form_ != Form::box) {
    // Inside where x² + z² + bend × y² + lean × (y + 1) ≤ 1.
    const Vector squares(1, form_ == Form::ball ? 1 : 0, 1);
    const float lean = form_ == Form::dome ? 0.5F : 0;
    const float a = along.mul(squares).dot(along);
    const float b = from.mul(squares).dot(along) + lean * along[1] / 2;
    const float c = from.mul(squares).dot(from) + lean * (from[1] + 1) - 1;
    if (b * b < a * c) return false;
    const float root = std::sqrt(b * b - a * c);
    leave = std::min(leave, (root - b) / a);
    if (const float near = (-root - b) / a; near > enter) {
      enter = near;
      facing = (from + near * along).mul(squares) + Vector(0, lean / 2, 0);
    }
  }
  if (enter <= 0 || enter >= leave) return false;
  facing = cv::normalize(Vector(to_unit_.t() * facing));
  if (finish_.has_hole && finish_.has_hole(spot(origin + enter * direction, facing, 0)))
    return false;
  distance = enter;
  normal = facing;
  return true;
}

bool Solid::lies_behind(const Vector& place, const Vector& normal) const {
  const Vector reach = half_size_.mul(axes_ * normal);
  return normal.dot(place - centre_) > std::abs(reach[0]) + std::abs(reach[1]) + std::abs(reach[2]);
}

}  // namespace normprod::samples
