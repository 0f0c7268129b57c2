#pragma once

#include "denoise/planes.h"

namespace normprod::denoising {

/// 1 for each sample that is there, and 0 for NaN.
cv::Mat1f presence(const cv::Mat1f& plane);

/// Fills the samples of trust 0, which may be NaN, with a smooth surface through the others. Holes
/// of any size take time in proportion to the plane. Zero if nothing is trusted.
cv::Mat1f fill_smoothly(const cv::Mat1f& plane, const cv::Mat1f& trust);

/// A small copy of the image's colours, with its holes filled.
Planes filled_overview(const cv::Mat& image, const cv::Mat& mask);

/// Where a hole crosses the edge of a tile's `area`, puts the overview's values on that edge. Tiles
/// then agree on a hole that is wider than their overlap.
void anchor_holes(Planes samples, cv::Rect area, cv::Size image, const Planes& overview);

}  // namespace normprod::denoising
