#include "camera.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>

namespace normprod::samples {
namespace {

/// The rays of one tile try only the solids that may lie in their way.
constexpr int tile_side = 16;
using Solids = std::vector<const Solid*>;

struct Sight {
  cv::Point pixel;
  Vector direction;
  const Solid* solid = nullptr;
  float depth = INFINITY;
  Vector normal;
  /// Just off the surface, which so casts no shadow on itself.
  Vector place;
};

/// Of unit length along the camera's axis, so that distances along it are depths.
Vector ray(const Camera& camera, cv::Point2f at) {
  const cv::Point2f off = (at - camera.principal_point) / camera.focal_length;
  return camera.axes.t() * Vector(off.x, -off.y, 1);
}

Solids in_view(const Camera& camera, const Scene& scene, cv::Rect tile) {
  const cv::Rect2f area(tile.x - 0.5F, tile.y - 0.5F, tile.width, tile.height);
  const std::array corners{ray(camera, area.tl()), ray(camera, {area.x, area.br().y}),
                           ray(camera, area.br()), ray(camera, {area.br().x, area.y})};
  Solids seen;
  for (const Solid& solid : scene.solids) seen.push_back(&solid);
  for (int side = 0; side < 4; ++side) {
    const Vector inward = corners[side].cross(corners[(side + 1) % 4]);
    std::erase_if(seen,
                  [&](const Solid* solid) { return solid->lies_behind(camera.place, inward); });
  }
  return seen;
}

/// What the ray at `part` of each pixel meets. Rays that meet nothing are left out.
std::vector<Sight> trace(const Camera& camera, const Solids& solids, cv::Rect tile,
                         cv::Point2f part) {
  std::vector<Sight> sights;
  sights.reserve(tile.area());
  for (int k = 0; k < tile.area(); ++k) {
    Sight sight{tile.tl() + cv::Point(k % tile.width, k / tile.width)};
    sight.direction = ray(camera, cv::Point2f(sight.pixel) + part);
    for (const Solid* solid : solids) {
      if (solid->hit(camera.place, sight.direction, sight.depth, sight.normal)) sight.solid = solid;
    }
    sight.place = camera.place + sight.depth * sight.direction + 1e-3F * sight.normal;
    if (sight.solid != nullptr) sights.push_back(sight);
  }
  return sights;
}

Solids shading(const Scene& scene, const std::vector<Sight>& sights, const Vector& lamp) {
  Solids between;
  for (const Solid& solid : scene.solids) {
    if (solid.finish().casts_shadow) between.push_back(&solid);
  }
  const Vector across = lamp.cross({0, 0, 1});
  for (const Vector& inward : {lamp, across, -across, across.cross(lamp), lamp.cross(across)}) {
    const Vector outermost = std::ranges::min_element(sights, {}, [&](const Sight& sight) {
                               return sight.place.dot(inward);
                             })->place;
    std::erase_if(between,
                  [&](const Solid* solid) { return solid->lies_behind(outermost, inward); });
  }
  return between;
}

Colour shade(const Camera& camera, const Light& light, const Solids& between, const Sight& sight) {
  const Finish& finish = sight.solid->finish();
  const Vector view = cv::normalize(sight.direction);
  const float cosine = std::abs(view.dot(sight.normal));
  const float footprint = sight.depth / camera.focal_length / std::sqrt(cosine + 0.02F);
  const Colour paint = finish.paint(sight.solid->spot(sight.place, sight.normal, footprint));
  if (finish.glows) return paint;

  const float facing = sight.normal.dot(light.direction);
  const bool lit = facing > 0 && std::ranges::none_of(between, [&](const Solid* solid) {
                     float reach = INFINITY;
                     Vector unused;
                     return solid->hit(sight.place, light.direction, reach, unused);
                   });
  const Colour matt =
      paint.mul(light.ambient * (1 + 0.4F * sight.normal[1]) + light.direct * (lit ? facing : 0));
  return finish.sheen ? matt + finish.sheen(view + 2 * cosine * sight.normal, cosine) : matt;
}

template <class Work>
void for_each_tile(cv::Size size, const Work& work) {
  tbb::parallel_for(0, size.height, tile_side, [&](int y) {
    for (int x = 0; x < size.width; x += tile_side) {
      work(cv::Rect(x, y, tile_side, tile_side) & cv::Rect({}, size));
    }
  });
}

}  // namespace

cv::Mat3f Camera::photograph(const Scene& scene, int samples) const {
  cv::Mat3f image(size, Colour());
  for_each_tile(size, [&](cv::Rect tile) {
    const Solids solids = in_view(*this, scene, tile);
    for (int sample = 0; sample < samples * samples; ++sample) {
      const cv::Point2f part = cv::Point2f(cv::Point(sample % samples, sample / samples) * 2 +
                                           cv::Point(1, 1) * (1 - samples)) /
                               (2 * samples);
      const std::vector<Sight> sights = trace(*this, solids, tile, part);
      if (sights.empty()) continue;
      // Each ray of a pixel sees another part of the lamp.
      Light light = scene.light;
      light.direction = cv::normalize(light.direction + light.width * Vector(part.x, 0, part.y));
      const Solids between = shading(scene, sights, light.direction);
      for (const Sight& sight : sights) {
        image(sight.pixel) += shade(*this, light, between, sight) / (samples * samples);
      }
    }
  });
  return image;
}

cv::Mat1f Camera::depth(const Scene& scene) const {
  cv::Mat1f depths(size, INFINITY);
  for_each_tile(size, [&](cv::Rect tile) {
    for (const Sight& sight : trace(*this, in_view(*this, scene, tile), tile, {})) {
      depths(sight.pixel) = sight.depth;
    }
  });
  return depths;
}

}  // namespace normprod::samples
