// The networks' inputs, made by the code that makes them for users.

#include "stereo/learned/node_inputs.h"
#include "stereo/learned/pixel_inputs.h"
#include "stereo/learned/rough_match.h"

#include <tbb/global_control.h>

using namespace normprod;
using namespace normprod::stereo;

namespace {

/// The trainer has threads of its own.
const tbb::global_control serial(tbb::global_control::max_allowed_parallelism, 1);

/// Without its borders.
void copy_out(const network::FeatureMap& map, std::int16_t* out) {
  for (int z = 0; z < map.depth(); ++z) {
    for (int y = 0; y < map.size().height; ++y) {
      out = std::copy(map.at(y, 0, z), map.at(y, map.size().width, z), out);
    }
  }
}

}  // namespace

extern "C" {

/// `views` is 2 × height × width × BGR.
Strip* open_strip(std::uint8_t* views, int height, int width, int least, int greatest) {
  const cv::Mat both(2 * height, width, CV_8UC3, views);
  return new Strip{pyramid_of(both.rowRange(0, height)),
                   pyramid_of(both.rowRange(height, 2 * height)),
                   {least, greatest}};
}

void close_strip(const Strip* strip) { delete strip; }

void describe_nodes(const Strip* strip, std::int16_t* nodes, std::int16_t* cells) {
  const NodeCosts costs = pool_costs(*strip);
  const auto maps = node_inputs(*strip, costs, match_roughly(*strip, costs, 1));
  copy_out(maps[0], nodes);
  copy_out(maps[1], cells);
}

/// `disparities` is height × width × candidates.
void describe_pixels(const Strip* strip, const float* beliefs, std::int16_t* pixels,
                     std::int16_t* nodes, float* disparities) {
  const std::size_t count = static_cast<std::size_t>(strip->nodes().area()) * strip->range.count();
  const Buffer<Modes> modes = modes_of({beliefs, count}, strip->range);
  const Buffer<Candidates> candidates = candidates_of(modes, strip->nodes());
  const auto maps = pixel_inputs(*strip, modes, candidates);
  copy_out(maps[0], pixels);
  copy_out(maps[1], nodes);
  for (int y = 0; y < strip->size().height; ++y) {
    const Candidates* row = &candidates[y / node_side * strip->nodes().width];
    for (int x = 0; x < strip->size().width; ++x) {
      for (const Candidate& candidate : row[x / node_side]) *disparities++ = candidate.at(y, x);
    }
  }
}
}
