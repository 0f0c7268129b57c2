#pragma once

#include <normprod/solver/grid_solver.h>
#include <normprod/vision/denoise.h>

#include <memory>

#include "denoise/planes.h"

namespace normprod::denoising {

struct SolvedPlane {
  cv::Mat1f value;
  /// May be empty.
  cv::Mat1f deviation;
  Summary summary;
};

/// The MRFs of one tile.
class TileModel {
 public:
  struct Restored {
    Planes colours;
    cv::Mat1f deviation;
  };

  virtual ~TileModel() = default;
  /// Adds the outputs that it needs to `grid_options`.
  virtual SolvedPlane solve(std::size_t plane, const SolveOptions& options,
                            GridOptions grid_options, bool with_deviation) const = 0;
  /// `solved` holds the first planes: all of them, unless the run was interrupted.
  virtual Restored finish(const std::vector<SolvedPlane>& solved) const = 0;
};

/// A way of restoring an image: by its levels, or by its labels.
class Restoration {
 public:
  struct Description {
    Noise noise;
    DenoiseModel model;
    SolveOptions default_options;
    /// The number of MRFs in a tile.
    int planes = 1;
    /// The most that is asked of the solver.
    GridOptions grid_options;
    std::vector<std::string> warnings;
  };

  virtual ~Restoration() = default;
  virtual Description describe() const = 0;
  /// `samples` are a tile's, with NaN for missing ones. This object must outlive the result.
  virtual std::unique_ptr<TileModel> build(const Planes& samples,
                                           const Progress& progress) const = 0;
};

/// `defaults`, with what the options say. Another penalty gets a weight and a truncation that make
/// it about as strong.
Smoothness smoothness_of(const DenoiseOptions& options, const Smoothness& defaults, int labels);

std::unique_ptr<Restoration> level_restoration(const cv::Mat& image, const DenoiseOptions& options);

/// Null unless the image is binary, or a map of a few labels.
std::unique_ptr<Restoration> label_restoration(const cv::Mat& image, const DenoiseOptions& options);

}  // namespace normprod::denoising
