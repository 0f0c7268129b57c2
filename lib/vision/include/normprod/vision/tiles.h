#pragma once

#include <normprod/solver/options.h>
#include <normprod/solver/summary.h>
#include <normprod/vision/progress.h>

#include <cstddef>
#include <functional>
#include <opencv2/core/types.hpp>
#include <span>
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
/// on the thread count. Throws std::runtime_error, with the memory needed, if no split fits.
std::vector<Tile> plan_tiles(cv::Size image, const TilingOptions& options);

/// The figures of independent models, as those of the one model that is their sum.
struct JointSummary {
  Summary summary;
  /// How many were solved, and how many there are. They differ only after an interruption.
  int solved = 0;
  int models = 0;
};

/// Energies, bounds and times add up; iterations and the residual are the largest; the stop reason
/// is the least conclusive. The trace is the sum's, as if the models had been solved in step.
Summary sum_of(std::span<const Summary> summaries);

/// Solves one of several models with the options that it is handed.
using SolveOne = std::function<Summary(int index, const SolveOptions& options)>;

/// Solves `count` models (tiles, channels) one after another, each on every thread. They share the
/// time limit, and their iterations drive `progress`. After an interruption no further model is
/// begun, so fill the output with a first estimate beforehand. The first is always solved.
JointSummary solve_in_turn(int count, const SolveOptions& options, const Progress& progress,
                           const SolveOne& solve_one);

/// A sentence for the report on what the energy and the bound belong to. `part` says what each
/// model covers, as in "overlapping tile".
std::string describe_scope(const JointSummary& joint, std::string_view part);

}  // namespace normprod
