#pragma once

#include <normprod/core/progress.h>

#include "denoise/bm3d/patch_matching.h"
#include "denoise/planes.h"

namespace normprod::denoising {

struct Bm3dPass {
  PatchSearch search;
  /// How many shifted lattices of references to use, and the first of the sixteen there are.
  int lattices = 1;
  int first_lattice = 0;
  /// Of the noise, which is white.
  float variance = 1;
};

/// One pass of BM3D (Dabov, Foi, Katkovnik and Egiazarian, 2007): thresholding
/// if `pilot` is empty, else Wiener filtering. Patches are matched in the first plane of the pilot,
/// or of the noisy image. When stopped, it leaves the rest of the image as that one has it.
Planes bm3d_pass(const Planes& noisy, const Planes& pilot, const Bm3dPass& pass,
                 const Progress& progress);

}  // namespace normprod::denoising
