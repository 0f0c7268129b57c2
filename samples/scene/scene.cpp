#include "scene.h"

#include "camera.h"

#include <tbb/parallel_for.h>

#include <cmath>
#include <cstdint>
#include <opencv2/core.hpp>

namespace normprod::samples {
namespace {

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

/// A solid that stands on `foot`, turned about y.
Solid stand(Form form, const Vector& foot, const Vector& half_size, float turn, Paint paint,
            const Colour& tint) {
  const auto colour = [=](const Spot& spot) {
    return painted(paint, tint, spot.place) * (0.84F + 0.32F * noise(spot.place * 130));
  };
  return {form,
          foot + Vector(0, half_size[1], 0),
          half_size,
          {std::cos(turn), 0, -std::sin(turn), 0, 1, 0, std::sin(turn), 0, std::cos(turn)},
          {colour}};
}

std::vector<Solid> still_life() {
  const Colour oak(0.5F, 0.28F, 0.12F);
  const Colour teal(0.02F, 0.3F, 0.36F);
  const Colour red(0.7F, 0.05F, 0.04F);
  const Colour gold(0.85F, 0.5F, 0.04F);
  const Colour blue(0.04F, 0.14F, 0.55F);
  const Colour green(0.08F, 0.35F, 0.1F);
  return {
      stand(Form::box, {0, -0.2F, 3}, {6, 0.1F, 4}, 0.35F, Paint::planks, oak),
      stand(Form::box, {0, -1, 3.5F}, {6, 4, 0.1F}, 0.2F, Paint::bricks, {0.42F, 0.14F, 0.08F}),
      stand(Form::box, {-1.55F, -1, 3.3F}, {0.1F, 4, 0.9F}, 0.75F, Paint::plaster,
            {0.5F, 0.62F, 0.6F}),
      stand(Form::box, {0.62F, 0, 2.55F}, {0.3F, 0.2F, 0.24F}, 0.6F, Paint::tiles, teal),
      stand(Form::ball, {0.62F, 0.4F, 2.5F}, {0.17F, 0.17F, 0.17F}, 0, Paint::marble, gold),
      stand(Form::ball, {-0.28F, 0, 1.85F}, {0.21F, 0.21F, 0.21F}, 0.4F, Paint::stripes, red),
      stand(Form::column, {-0.72F, 0, 2.5F}, {0.15F, 0.36F, 0.15F}, 0, Paint::marble, blue),
      stand(Form::dome, {0.02F, 0, 2.75F}, {0.2F, 0.38F, 0.2F}, 0, Paint::tiles, green),
      stand(Form::box, {0.42F, 0, 1.62F}, {0.12F, 0.07F, 0.1F}, -0.5F, Paint::tiles, gold),
      stand(Form::ball, {0.42F, 0.14F, 1.62F}, {0.075F, 0.075F, 0.075F}, 0, Paint::marble, blue),
      stand(Form::column, {0.17F, 0, 1.95F}, {0.014F, 0.3F, 0.014F}, 0, Paint::stripes, teal),
      stand(Form::ball, {0.17F, 0.59F, 1.95F}, {0.05F, 0.05F, 0.05F}, 0, Paint::plaster, red),
      stand(Form::dome, {-0.62F, 0, 1.62F}, {0.08F, 0.12F, 0.08F}, 0, Paint::marble, green),
  };
}

/// With a camera's tone curve and noise, in BGR.
cv::Mat3b developed(const cv::Mat3f& light, int seed) {
  cv::Mat3b image(light.size());
  tbb::parallel_for(0, image.rows, [&](int y) {
    cv::RNG random(seed * image.rows + y + 1);
    for (int x = 0; x < image.cols; ++x) {
      for (int channel = 0; channel < 3; ++channel) {
        const float level = 255 * std::pow(light(y, x)[2 - channel], 1 / 2.2F);
        image(y, x)[channel] = cv::saturate_cast<std::uint8_t>(level + random.gaussian(1.5));
      }
    }
  });
  return image;
}

}  // namespace

StereoScene render_scene(cv::Size size, int samples) {
  const Scene scene{still_life(),
                    {{0.55F, 0.8F, -0.65F}, {0.95F, 0.87F, 0.72F}, {0.26F, 0.29F, 0.36F}, 0.05F}};
  const float pitch = 0.2F;
  Camera camera{
      size,
      static_cast<float>(size.width),
      cv::Point2f(size.width - 1, size.height - 1) / 2,
      {0, 0.75F, 0},
      {1, 0, 0, 0, std::cos(pitch), std::sin(pitch), 0, -std::sin(pitch), std::cos(pitch)}};
  StereoScene pair{.focal_length = camera.focal_length, .baseline = 0.12};
  pair.truth = pair.focal_length * pair.baseline / camera.depth(scene);
  pair.left = developed(camera.photograph(scene, samples), 0);
  camera.place[0] = static_cast<float>(pair.baseline);
  pair.right = developed(camera.photograph(scene, samples), 1);
  return pair;
}

}  // namespace normprod::samples
