#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace normprod::denoising {

inline constexpr int patch_side = 8;
inline constexpr int patch_area = patch_side * patch_side;

/// Reference patches lie this far apart, so that each is made of four cells that it shares.
inline constexpr int lattice_step = 4;
inline constexpr int largest_group = 32;
inline constexpr int largest_radius = 16;

/// A patch with a pixel of this value matches nothing.
inline constexpr float unmatchable = 1e15F;

/// Patches that look alike, by their top left corners: the reference, then the nearest first.
struct PatchGroup {
  int size = 0;
  std::array<cv::Point, largest_group> corners;
};

struct PatchSearch {
  /// Shifts run from −radius to radius − 1. It is 8 or 16, or 0 for groups of one.
  int radius = 0;
  /// A power of two, as is the size of every group.
  int most_patches = 1;
};

/// Appends a group for each of `count` references, `lattice_step` apart from `first` on. `image`
/// must reach `radius` past every reference.
void match_patches(const cv::Mat1f& image, cv::Point first, cv::Size count,
                   const PatchSearch& search, std::vector<PatchGroup>& groups);

}  // namespace normprod::denoising
