#pragma once

#include <normprod/core/buffer.h>

#include <span>

#include "denoise/bm3d/patch_matching.h"
#include "denoise/planes.h"

namespace normprod::denoising {

/// How much each row and each column of a patch counts when patches are averaged.
inline constexpr std::array<float, patch_side> patch_window{0.44F, 0.68F, 0.88F, 0.99F,
                                                            0.99F, 0.88F, 0.68F, 0.44F};

/// One plane's part in a pass of the patch filter. All planes have one size.
struct Shrinkage {
  cv::Mat1f noisy;
  /// An earlier estimate, whose coefficients give Wiener gains. Without it, coefficients whose
  /// square is below `variance` are dropped.
  cv::Mat1f pilot;
  float variance = 0;
  /// Gathers the filtered patches, each times its weight and the window.
  cv::Mat1f sum;
  /// Gathers each patch's weight at its top left corner.
  cv::Mat1f weight;
};

/// Memory that one thread reuses from call to call.
struct ShrinkageScratch {
  Buffer<float> noisy;
  Buffer<float> pilot;
  Buffer<float> sum;
};

/// Shrinks each group in the basis of a DCT within patches and a Haar transform across them. Every
/// patch's corner lies in `corners`.
void shrink_groups(std::span<const PatchGroup> groups, cv::Rect corners, Shrinkage& plane,
                   ShrinkageScratch& scratch);

}  // namespace normprod::denoising
