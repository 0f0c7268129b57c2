#pragma once

#include <normprod/solver/in_turn.h>

#include <cstddef>
#include <functional>
#include <opencv2/core/types.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace normprod {

inline constexpr std::size_t default_max_memory = 2'000'000'000;

struct Tile {
  /// The pixels whose result this tile gives. The cores cover the image exactly once.
  cv::Rect core;
  /// The core and its overlap with the neighbours: the pixels to work on.
  cv::Rect area;

  cv::Rect core_in_area() const { return core - area.tl(); }
};

struct TilingOptions {
  /// How far an area reaches past its core, on each side.
  cv::Size overlap;
  /// Split into bands of whole rows only.
  bool whole_rows = false;
  std::size_t max_memory = default_max_memory;
  /// What the job holds however it is split: inputs, outputs, the program itself.
  std::size_t fixed_bytes = 0;
  /// What the work on an area of this size takes. It must not fall as the size grows.
  std::function<std::size_t(cv::Size)> area_bytes;
};

/// The split that fits the memory with the least work repeated, in row order. It does not depend
/// on the thread count. Throws NotEnoughMemory if no split fits.
std::vector<Tile> plan_tiles(cv::Size image, const TilingOptions& options);

/// A sentence for the report on what the energy and the bound belong to. `part` says what each
/// model covers, as in "overlapping tile".
std::string describe_scope(const JointSummary& joint, std::string_view part);

}  // namespace normprod
