#pragma once

#include <normprod/vision/denoise.h>

#include <memory>

#include "denoise/noise/noise_model.h"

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
  virtual SolvedPlane solve(std::size_t plane, const SolveOptions& options) const = 0;
  /// `solved` holds the first planes: all of them, unless the run was interrupted.
  virtual Restored finish(const std::vector<SolvedPlane>& solved) const = 0;
};

/// A way of restoring an image. The noise model and the options that it is made from must outlive
/// it.
class Restoration {
 public:
  struct Description {
    Noise noise;
    DenoiseModel model;
    SolveOptions default_options;
    /// The number of MRFs in a tile.
    int planes = 1;
  };

  struct Bytes {
    /// By a tile's model.
    std::size_t kept = 0;
    /// The most that building, solving or finishing it adds.
    std::size_t working = 0;
  };

  virtual ~Restoration() = default;
  virtual Description describe() const = 0;
  virtual Bytes bytes_for(cv::Size tile) const = 0;
  /// `samples` are a tile's, with NaN for missing ones. This object must outlive the result.
  virtual std::unique_ptr<TileModel> build(const Planes& samples,
                                           const Progress& progress) const = 0;
};

/// A network predicts a Gaussian MRF.
std::unique_ptr<Restoration> learned_restoration(int colours, const NoiseModel& noise,
                                                 const DenoiseOptions& options);

/// The textbook model, on windows of levels.
std::unique_ptr<Restoration> level_restoration(int colours, const NoiseModel& noise,
                                               const DenoiseOptions& options);

/// Null unless the image is binary, or a map of a few labels.
std::unique_ptr<Restoration> label_restoration(const cv::Mat& image, const NoiseModel& noise,
                                               const DenoiseOptions& options);

}  // namespace normprod::denoising
