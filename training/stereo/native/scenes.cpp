// Renders the scenes that training/stereo/scenes.py lays out. The plain structs here are that
// file's arrays of floats.

#include "camera.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <span>

using namespace normprod::samples;

namespace {

/// A square picture, whose side is a power of two, repeated without end.
class Texture {
 public:
  explicit Texture(const cv::Mat3f& picture) : levels_{picture.clone()} {
    while (levels_.back().rows > 1) {
      cv::Mat3f half;
      cv::resize(levels_.back(), half, {}, 0.5, 0.5, cv::INTER_AREA);
      levels_.push_back(half);
    }
  }

  /// Both are in texels. The size that is read has about two texels to a footprint.
  Colour at(cv::Point2f place, float footprint) const {
    const float detail =
        std::clamp(std::log2(footprint + 1e-3F) - 0.7F, 0.0F, levels_.size() - 1.01F);
    const int level = static_cast<int>(detail);
    const Colour fine = bilinear(place, level);
    return detail == 0 ? fine : fine + (bilinear(place, level + 1) - fine) * (detail - level);
  }

 private:
  Colour bilinear(cv::Point2f place, int level) const {
    const cv::Mat3f& texels = levels_[level];
    place = place * (1.0F / (1 << level)) - cv::Point2f(0.5F, 0.5F);
    const int x = cvFloor(place.x);
    const int y = cvFloor(place.y);
    const int last = texels.rows - 1;
    const auto along = [&](int row) {
      const Colour* line = texels[row & last];
      return line[x & last] + (line[(x + 1) & last] - line[x & last]) * (place.x - x);
    };
    const Colour upper = along(y);
    return upper + (along(y + 1) - upper) * (place.y - y);
  }

  std::vector<cv::Mat3f> levels_;
};

struct Coat {
  float texture;
  float strength;
  /// From metres on the surface to texels.
  cv::Matx23f placing;
  float texels_per_metre;
};

struct Thing {
  float form;
  Vector centre;
  Vector half_size;
  cv::Matx33f axes;
  Colour tint;
  /// Textures have a mean of 1. The first two multiply the tint; holes are where the stencil falls
  /// below its strength.
  Coat pattern;
  Coat grain;
  Coat stencil;
  Coat mirrored;
  float highlight;
  float shininess;
  float casts_shadow;
  float glows;
};

struct Stage {
  std::vector<Texture> textures;
  Scene scene;

  Colour read(const Coat& coat, cv::Point2f place, float footprint) const {
    const cv::Vec2f texel = coat.placing * Vector(place.x, place.y, 1);
    return textures[static_cast<int>(coat.texture)].at(texel, footprint * coat.texels_per_metre);
  }

  /// Each face of a solid takes the coat from the side that it faces most.
  Colour read(const Coat& coat, const Spot& spot) const {
    const Vector size(std::abs(spot.normal[0]), std::abs(spot.normal[1]), std::abs(spot.normal[2]));
    const bool sideways = size[0] > 1.5F * std::max(size[1], size[2]);
    const bool upwards = size[1] > 1.5F * std::max(size[0], size[2]);
    return read(coat, {spot.place[sideways ? 2 : 0], -spot.place[upwards ? 2 : 1]}, spot.footprint);
  }

  Finish finish_of(const Thing& thing) const {
    Finish finish{.casts_shadow = thing.casts_shadow != 0, .glows = thing.glows != 0};
    finish.paint = [this, thing](const Spot& spot) {
      Colour colour = thing.tint;
      for (const Coat* coat : {&thing.pattern, &thing.grain}) {
        if (coat->strength == 0) continue;
        colour += coat->strength * colour.mul(read(*coat, spot) - Colour::all(1));
      }
      return colour;
    };
    if (thing.stencil.strength > 0) {
      finish.has_hole = [this, stencil = thing.stencil](const Spot& spot) {
        return read(stencil, {spot.place, spot.normal})[1] < stencil.strength;
      };
    }
    if (thing.mirrored.strength > 0) {
      finish.sheen = [this, thing, lamp = cv::normalize(scene.light.direction)](const Vector& from,
                                                                                float cosine) {
        const float grazing = (1 - cosine) * (1 - cosine);
        const float glint =
            thing.highlight * std::exp(std::max(thing.shininess * (from.dot(lamp) - 1), -20.0F));
        return read(thing.mirrored, {from[0], -from[1]}, 0.02F) *
                   (thing.mirrored.strength * (1 + 4 * grazing * grazing)) +
               Colour::all(glint);
      };
    }
    return finish;
  }
};

struct Pose {
  float focal_length;
  cv::Point2f principal_point;
  Vector place;
  cv::Matx33f axes;

  Camera camera(cv::Size size) const { return {size, focal_length, principal_point, place, axes}; }
};

}  // namespace

extern "C" {

void* open_stage(Colour* textures, int texture_count, int side, const Thing* things, int count,
                 const Light* light) {
  auto* stage = new Stage;
  for (int k = 0; k < texture_count; ++k) {
    stage->textures.emplace_back(cv::Mat3f(side, side, textures + k * side * side));
  }
  stage->scene.light = *light;
  for (const Thing& thing : std::span(things, count)) {
    stage->scene.solids.emplace_back(static_cast<Form>(thing.form), thing.centre, thing.half_size,
                                     thing.axes, stage->finish_of(thing));
  }
  return stage;
}

void close_stage(void* stage) { delete static_cast<Stage*>(stage); }

void photograph(const void* stage, const Pose* pose, int height, int width, Colour* out) {
  const cv::Mat3f image =
      pose->camera({width, height}).photograph(static_cast<const Stage*>(stage)->scene, 2);
  std::copy_n(image[0], image.total(), out);
}

void measure_depth(const void* stage, const Pose* pose, int height, int width, float* out) {
  const cv::Mat1f depth =
      pose->camera({width, height}).depth(static_cast<const Stage*>(stage)->scene);
  std::copy_n(depth[0], depth.total(), out);
}
}
