#pragma once

#include <normprod/core/progress.h>

#include <span>

#include "denoise/bm3d/patch_matching.h"
#include "denoise/planes.h"

namespace normprod::denoising {

struct Bm3dPass {
  PatchSearch search;
  /// How many shifted lattices of references to use, and the first of the sixteen there are.
  int lattices = 1;
  int first_lattice = 0;
  /// Multiplies the noise's variance.
  float strength = 1;
};

struct PatchEstimate {
  Planes planes;
  /// How many patches cover each pixel of the first plane, each divided by the noise left in its
  /// group, as a share of the most. High where the image repeats itself, low on unique detail.
  cv::Mat1f support;
};

/// One pass of BM3D (Dabov, Foi, Katkovnik and Egiazarian, 2007): thresholding
/// if `pilot` is empty, else Wiener filtering. Patches are matched in the first plane of the pilot,
/// or of the noisy image. When stopped, it leaves the rest of the image as that one has it.
PatchEstimate bm3d_pass(const Planes& noisy, const Planes& pilot, std::span<const Spectrum> noise,
                        const Bm3dPass& pass, const Progress& progress);

}  // namespace normprod::denoising
