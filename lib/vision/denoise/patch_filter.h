#pragma once

#include <normprod/vision/progress.h>

#include <span>

#include "denoise/patch_matching.h"
#include "denoise/planes.h"

namespace normprod::denoising {

struct PatchPass {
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

/// One pass of collaborative filtering (Dabov, Foi, Katkovnik and Egiazarian, 2007): thresholding
/// if `pilot` is empty, else Wiener filtering. Patches are matched in the first plane of the pilot,
/// or of the noisy image. When stopped, it leaves the rest of the image as that one has it.
PatchEstimate filter_patches(const Planes& noisy, const Planes& pilot,
                             std::span<const Spectrum> noise, const PatchPass& pass,
                             const Progress& progress);

}  // namespace normprod::denoising
