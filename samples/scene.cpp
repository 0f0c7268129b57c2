#include "scene.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <opencv2/core.hpp>
#include <vector>

namespace normprod::samples {
namespace {

// In metres: x to the right, y up, z away from the cameras. Colours are linear RGB.
using Vector = cv::Vec3f;
using Colour = cv::Vec3f;

float mix(float a, float b, float share) { return a + (b - a) * share; }
Colour mix(const Colour& a, const Colour& b, float share) { return a + (b - a) * share; }
float fraction(float value) { return value - std::floor(value); }

float random_at(int x, int y, int z) {
  std::uint32_t bits = x * 0x8da6b343U ^ y * 0xd8163841U ^ z * 0xcb1ab31fU;
  bits = (bits ^ bits >> 15U) * 0x2c1b3c6dU;
  return static_cast<float>((bits ^ bits >> 13U) & 0xffffU) / 0xffff;
}

/// Smooth, from 0 to 1, with features of size 1.
float noise(const Vector& at) {
  const cv::Vec3i cell(cvFloor(at[0]), cvFloor(at[1]), cvFloor(at[2]));
  const Vector part = at - Vector(cell);
  const Vector ease = part.mul(part).mul(Vector::all(3) - 2 * part);
  const auto along_x = [&](int y, int z) {
    return mix(random_at(cell[0], cell[1] + y, cell[2] + z),
               random_at(cell[0] + 1, cell[1] + y, cell[2] + z), ease[0]);
  };
  return mix(mix(along_x(0, 0), along_x(1, 0), ease[1]), mix(along_x(0, 1), along_x(1, 1), ease[1]),
             ease[2]);
}

float clouds(const Vector& at) {
  return 0.5F * noise(at) + 0.3F * noise(at * 2.3F) + 0.2F * noise(at * 5.1F);
}

enum class Paint { planks, bricks, marble, stripes, tiles, plaster };

Colour painted(Paint paint, const Colour& tint, const Vector& at) {
  const Colour cream(0.85F, 0.8F, 0.68F);
  switch (paint) {
    case Paint::planks: {
      const float across = (at[0] + at[1]) * 7;
      const float plank = random_at(cvFloor(across), 0, 1);
      const float grain = clouds({across * 9, at[2] * 5 + 40 * plank, at[1] * 5});
      return tint * (fraction(across) < 0.04F ? 0.3F : 0.3F + 0.35F * plank + 0.9F * grain);
    }
    case Paint::bricks: {
      const float row = at[1] * 11;
      const float column =
          at[0] * 4.2F + 0.5F * std::floor(row) + 0.3F * random_at(cvFloor(row), 2, 0);
      if (fraction(row) < 0.13F || fraction(column) < 0.05F) return cream * 0.6F;
      return tint *
             (0.3F + 0.6F * random_at(cvFloor(row), cvFloor(column), 0) + 0.6F * clouds(at * 25));
    }
    case Paint::marble:
      return mix(cream, tint, std::sqrt(std::abs(std::sin(14 * (at[1] + clouds(at * 9))))));
    case Paint::stripes:
      return fraction(at[1] * 9 + at[0] * 4) < 0.4F ? cream : tint;
    case Paint::tiles: {
      const Vector cell = at * 14 + Vector::all(0.5F);
      return mix(tint, cream,
                 std::pow(random_at(cvFloor(cell[0]), cvFloor(cell[1]), cvFloor(cell[2])), 3.0F));
    }
    case Paint::plaster:
      break;
  }
  return tint * (0.85F + 0.3F * clouds(at * 12));
}

enum class Form { box, ball, column, dome };

/// A box about its centre, turned about y, and cut to a quadric unless it stays a box.
class Solid {
 public:
  Solid(Form form, const Vector& foot, const Vector& half_size, float turn, Paint paint,
        const Colour& tint)
      : form_(form),
        paint_(paint),
        tint_(tint),
        centre_(foot + Vector(0, half_size[1], 0)),
        turn_(std::cos(turn), 0, -std::sin(turn), 0, 1, 0, std::sin(turn), 0, std::cos(turn)),
        to_unit_(cv::Matx33f::diag(Vector::all(1).div(half_size)) * turn_) {}

  /// If the ray enters before `distance`, updates that and the normal.
  bool hit(const Vector& origin, const Vector& direction, float& distance, Vector& normal) const {
    const Vector from = to_unit_ * (origin - centre_);
    const Vector along = to_unit_ * direction;
    float enter = 0;
    float leave = distance;
    Vector facing;
    for (int axis = 0; axis < 3; ++axis) {
      const float side = std::copysign(1.0F, along[axis]);
      leave = std::min(leave, (side - from[axis]) / along[axis]);
      if (const float near = (-side - from[axis]) / along[axis]; near > enter) {
        enter = near;
        facing = {};
        facing[axis] = -side;
      }
    }
    if (enter >= leave) return false;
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
    distance = enter;
    normal = cv::normalize(Vector(to_unit_.t() * facing));
    return true;
  }

  Colour colour(const Vector& place) const {
    const Vector at = turn_ * (place - centre_);
    return painted(paint_, tint_, at) * (0.84F + 0.32F * noise(at * 130));
  }

 private:
  Form form_;
  Paint paint_;
  Colour tint_;
  Vector centre_;
  cv::Matx33f turn_;
  cv::Matx33f to_unit_;
};

std::vector<Solid> still_life() {
  const Colour oak(0.5F, 0.28F, 0.12F);
  const Colour teal(0.02F, 0.3F, 0.36F);
  const Colour red(0.7F, 0.05F, 0.04F);
  const Colour gold(0.85F, 0.5F, 0.04F);
  const Colour blue(0.04F, 0.14F, 0.55F);
  const Colour green(0.08F, 0.35F, 0.1F);
  return {
      {Form::box, {0, -0.2F, 3}, {6, 0.1F, 4}, 0.35F, Paint::planks, oak},
      {Form::box, {0, -1, 3.5F}, {6, 4, 0.1F}, 0.2F, Paint::bricks, {0.42F, 0.14F, 0.08F}},
      {Form::box, {-1.55F, -1, 3.3F}, {0.1F, 4, 0.9F}, 0.75F, Paint::plaster, {0.5F, 0.62F, 0.6F}},
      {Form::box, {0.62F, 0, 2.55F}, {0.3F, 0.2F, 0.24F}, 0.6F, Paint::tiles, teal},
      {Form::ball, {0.62F, 0.4F, 2.5F}, {0.17F, 0.17F, 0.17F}, 0, Paint::marble, gold},
      {Form::ball, {-0.28F, 0, 1.85F}, {0.21F, 0.21F, 0.21F}, 0.4F, Paint::stripes, red},
      {Form::column, {-0.72F, 0, 2.5F}, {0.15F, 0.36F, 0.15F}, 0, Paint::marble, blue},
      {Form::dome, {0.02F, 0, 2.75F}, {0.2F, 0.38F, 0.2F}, 0, Paint::tiles, green},
      {Form::box, {0.42F, 0, 1.62F}, {0.12F, 0.07F, 0.1F}, -0.5F, Paint::tiles, gold},
      {Form::ball, {0.42F, 0.14F, 1.62F}, {0.075F, 0.075F, 0.075F}, 0, Paint::marble, blue},
      {Form::column, {0.17F, 0, 1.95F}, {0.014F, 0.3F, 0.014F}, 0, Paint::stripes, teal},
      {Form::ball, {0.17F, 0.59F, 1.95F}, {0.05F, 0.05F, 0.05F}, 0, Paint::plaster, red},
      {Form::dome, {-0.62F, 0, 1.62F}, {0.08F, 0.12F, 0.08F}, 0, Paint::marble, green},
  };
}

class Camera {
 public:
  Camera(cv::Size size, float focal_length, float position)
      : size_(size), focal_length_(focal_length), origin_(position, 0.75F, 0) {}

  float depth(float x, float y) const {
    Vector normal;
    float distance = far;
    for (const Solid& solid : solids_) solid.hit(origin_, ray(x, y), distance, normal);
    return distance;
  }

  cv::Mat3b photograph(int samples, int seed) const {
    cv::Mat3b image(size_);
    tbb::parallel_for(0, size_.height, [&](int y) {
      cv::RNG random(seed * size_.height + y + 1);
      for (int x = 0; x < size_.width; ++x) {
        Colour sum;
        for (int down = 0; down < samples; ++down) {
          for (int across = 0; across < samples; ++across) {
            const cv::Point2f part =
                (cv::Point2f(across, down) + cv::Point2f(0.5F, 0.5F)) / samples -
                cv::Point2f(0.5F, 0.5F);
            sum += shade(ray(x + part.x, y + part.y), part);
          }
        }
        for (int channel = 0; channel < 3; ++channel) {
          const float level = 255 * std::pow(sum[2 - channel] / (samples * samples), 1 / 2.2F);
          image(y, x)[channel] = cv::saturate_cast<std::uint8_t>(level + random.gaussian(1.5));
        }
      }
    });
    return image;
  }

 private:
  static constexpr float far = 100;

  /// Of unit length along the camera's axis, so that distances along it are depths.
  Vector ray(float x, float y) const {
    const float pitch = 0.2F;
    const float up = ((size_.height - 1) / 2.0F - y) / focal_length_;
    return {(x - (size_.width - 1) / 2.0F) / focal_length_, up * std::cos(pitch) - std::sin(pitch),
            up * std::sin(pitch) + std::cos(pitch)};
  }

  /// Each ray of a pixel sees another `part` of the lamp, which softens the shadows.
  Colour shade(const Vector& direction, cv::Point2f part) const {
    Vector normal;
    float distance = far;
    const Solid* seen = nullptr;
    for (const Solid& solid : solids_) {
      if (solid.hit(origin_, direction, distance, normal)) seen = &solid;
    }
    if (seen == nullptr) return {};
    const Vector place = origin_ + distance * direction + 1e-3F * normal;
    const Vector lamp =
        cv::normalize(Vector(0.55F + 0.05F * part.x, 0.8F, -0.65F + 0.05F * part.y));
    const bool shadowed = std::ranges::any_of(solids_, [&](const Solid& solid) {
      float reach = far;
      Vector unused;
      return solid.hit(place, lamp, reach, unused);
    });
    const float direct = shadowed ? 0 : std::max(0.0F, normal.dot(lamp));
    const Colour sky = Colour(0.26F, 0.29F, 0.36F) * (1 + 0.4F * normal[1]);
    return seen->colour(place).mul(sky + direct * Colour(0.95F, 0.87F, 0.72F));
  }

  std::vector<Solid> solids_ = still_life();
  cv::Size size_;
  float focal_length_;
  Vector origin_;
};

}  // namespace

StereoScene render_scene(cv::Size size, int samples) {
  StereoScene scene{.truth = cv::Mat1f(size), .focal_length = 1.0 * size.width, .baseline = 0.12};
  const auto focal_length = static_cast<float>(scene.focal_length);
  const auto baseline = static_cast<float>(scene.baseline);
  const Camera left(size, focal_length, 0);
  scene.left = left.photograph(samples, 0);
  scene.right = Camera(size, focal_length, baseline).photograph(samples, 1);
  tbb::parallel_for(0, size.height, [&](int y) {
    for (int x = 0; x < size.width; ++x)
      scene.truth(y, x) = focal_length * baseline / left.depth(x, y);
  });
  return scene;
}

}  // namespace normprod::samples
