#include "denoise/bm3d/group_shrinkage.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "denoise/bm3d/group_shrinkage.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Overlapping patches share their rows, so the horizontal DCT of the eight pixels from each
// position on is taken once, and undone once. These "row spectra" are stored column by column,
// which makes every patch 64 consecutive floats that lack only the vertical DCT.

HWY_BEFORE_NAMESPACE();
namespace normprod::denoising::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using RowTag = hn::CappedTag<float, patch_side>;
using PatchTag = hn::CappedTag<float, 16>;
using Row = hn::Vec<RowTag>;
using Matrix = std::array<float, patch_area>;

/// cos(kπ/16) / 2.
constexpr float c1 = 0.49039264F, c2 = 0.46193977F, c3 = 0.41573481F, c4 = 0.35355339F,
                c5 = 0.27778512F, c6 = 0.19134172F, c7 = 0.09754516F;

float dct_basis(int frequency, int position) {
  if (frequency == 0) return c4;
  return static_cast<float>(std::cos(std::numbers::pi * frequency * (2 * position + 1) / 16) / 2);
}

/// Lanes `first` onwards of the row vector `in` times `matrix`.
HWY_INLINE Row times(const float* in, const Matrix& matrix, int first) {
  const RowTag d;
  Row sum = Mul(Set(d, in[0]), LoadU(d, &matrix[first]));
  for (int k = 1; k < patch_side; ++k) {
    sum = MulAdd(Set(d, in[k]), LoadU(d, &matrix[k * patch_side + first]), sum);
  }
  return sum;
}

std::size_t spectra_size(cv::Rect corners) {
  return static_cast<std::size_t>(corners.width) * (corners.height + patch_side - 1) * patch_side;
}

void take_row_spectra(const cv::Mat1f& image, cv::Rect corners, Buffer<float>& spectra) {
  const RowTag d;
  Matrix forward;
  for (int k = 0; k < patch_area; ++k) forward[k] = dct_basis(k % patch_side, k / patch_side);
  spectra.resize(spectra_size(corners));
  float* HWY_RESTRICT out = spectra.data();
  const std::size_t stride = image.step1();
  for (int x = 0; x < corners.width; ++x) {
    const float* in = &image(corners.y, corners.x + x);
    for (int y = 0; y < corners.height + patch_side - 1; ++y, in += stride, out += patch_side) {
      for (int k = 0; k < patch_side; k += Lanes(d)) Store(times(in, forward, k), d, out + k);
    }
  }
}

void add_row_spectra(const Buffer<float>& spectra, cv::Rect corners, cv::Mat1f& image) {
  const RowTag d;
  Matrix inverse;
  for (int k = 0; k < patch_area; ++k) {
    inverse[k] = dct_basis(k / patch_side, k % patch_side) * patch_window[k % patch_side];
  }
  const float* in = spectra.data();
  const std::size_t stride = image.step1();
  for (int x = 0; x < corners.width; ++x) {
    float* HWY_RESTRICT out = &image(corners.y, corners.x + x);
    for (int y = 0; y < corners.height + patch_side - 1; ++y, in += patch_side, out += stride) {
      for (int k = 0; k < patch_side; k += Lanes(d)) {
        StoreU(Add(LoadU(d, out + k), times(in, inverse, k)), d, out + k);
      }
    }
  }
}

HWY_INLINE Row mix(float p, Row a, float q, Row b) {
  const RowTag d;
  return MulAdd(Set(d, p), a, Mul(Set(d, q), b));
}

/// The odd half of the DCT, which is its own transpose.
HWY_INLINE void odd_half(Row& a, Row& b, Row& c, Row& e) {
  const RowTag d;
  const auto sum = [&](float p, float q, float r, float s) HWY_ATTR {
    return MulAdd(Set(d, p), a, MulAdd(Set(d, q), b, mix(r, c, s, e)));
  };
  const Row first = sum(c1, c3, c5, c7);
  const Row second = sum(c3, -c7, -c1, -c5);
  const Row third = sum(c5, -c1, c7, c3);
  e = sum(c7, -c5, c3, -c1);
  a = first;
  b = second;
  c = third;
}

HWY_INLINE void vertical_dct(const float* HWY_RESTRICT in, float* HWY_RESTRICT out) {
  const RowTag d;
  for (int k = 0; k < patch_side; k += Lanes(d)) {
    const auto at = [&](int y) HWY_ATTR { return Load(d, in + y * patch_side + k); };
    const auto put = [&](int y, Row row) HWY_ATTR { Store(row, d, out + y * patch_side + k); };
    const Row s0 = Add(at(0), at(7)), s1 = Add(at(1), at(6));
    const Row s2 = Add(at(2), at(5)), s3 = Add(at(3), at(4));
    Row d0 = Sub(at(0), at(7)), d1 = Sub(at(1), at(6));
    Row d2 = Sub(at(2), at(5)), d3 = Sub(at(3), at(4));
    odd_half(d0, d1, d2, d3);
    put(0, mix(c4, Add(s0, s3), c4, Add(s1, s2)));
    put(1, d0);
    put(2, mix(c2, Sub(s0, s3), c6, Sub(s1, s2)));
    put(3, d1);
    put(4, mix(c4, Add(s0, s3), -c4, Add(s1, s2)));
    put(5, d2);
    put(6, mix(c6, Sub(s0, s3), -c2, Sub(s1, s2)));
    put(7, d3);
  }
}

/// Adds the inverse of `vertical_dct` to `out`, each row times its weight.
HWY_INLINE void add_vertical_inverse(const float* HWY_RESTRICT in, const float* weights,
                                     float* HWY_RESTRICT out) {
  const RowTag d;
  for (int k = 0; k < patch_side; k += Lanes(d)) {
    const auto at = [&](int y) HWY_ATTR { return Load(d, in + y * patch_side + k); };
    const auto add = [&](int y, Row row) HWY_ATTR {
      float* place = out + y * patch_side + k;
      Store(MulAdd(Set(d, weights[y]), row, Load(d, place)), d, place);
    };
    const auto add_pair = [&](int y, Row even, Row odd) HWY_ATTR {
      add(y, Add(even, odd));
      add(7 - y, Sub(even, odd));
    };
    const Row outer = mix(c4, at(0), c4, at(4)), inner = mix(c4, at(0), -c4, at(4));
    const Row outer_tilt = mix(c2, at(2), c6, at(6)), inner_tilt = mix(c6, at(2), -c2, at(6));
    Row d0 = at(1), d1 = at(3), d2 = at(5), d3 = at(7);
    odd_half(d0, d1, d2, d3);
    add_pair(0, Add(outer, outer_tilt), d0);
    add_pair(1, Add(inner, inner_tilt), d1);
    add_pair(2, Sub(inner, inner_tilt), d2);
    add_pair(3, Sub(outer, outer_tilt), d3);
  }
}

/// One level of the Haar transform across patches, which is its own inverse.
HWY_INLINE void haar_level(float* patches, int count, int distance) {
  const PatchTag d;
  const auto scale = Set(d, std::numbers::sqrt2_v<float> / 2);
  for (int patch = 0; patch < count; patch += 2 * distance) {
    float* first = patches + patch * patch_area;
    float* second = first + distance * patch_area;
    for (int k = 0; k < patch_area; k += Lanes(d)) {
      const auto a = Mul(Load(d, first + k), scale);
      const auto b = Load(d, second + k);
      Store(MulAdd(b, scale, a), d, first + k);
      Store(NegMulAdd(b, scale, a), d, second + k);
    }
  }
}

/// Scales each coefficient by `gain(index, noise)`, and returns the noise that is left. The group's
/// mean stays as it is, so that the result does not depend on where zero lies.
template <class Gain>
HWY_INLINE float shrink(float* patches, int count, float noise, Gain gain) {
  const PatchTag d;
  const auto variance = Set(d, noise);
  const float mean = patches[0];
  auto left = Zero(d);
  for (int patch = 0; patch < count * patch_area; patch += patch_area) {
    for (int k = 0; k < patch_area; k += Lanes(d)) {
      const auto factor = gain(patch + k, variance);
      Store(Mul(Load(d, patches + patch + k), factor), d, patches + patch + k);
      left = MulAdd(Mul(factor, factor), variance, left);
    }
  }
  patches[0] = mean;
  return GetLane(SumOfLanes(d, left));
}

}  // namespace

void shrink_all(std::span<const PatchGroup> groups, cv::Rect corners, Shrinkage& plane,
                ShrinkageScratch& scratch) {
  const PatchTag d;
  const bool wiener = !plane.pilot.empty();
  take_row_spectra(plane.noisy, corners, scratch.noisy);
  if (wiener) take_row_spectra(plane.pilot, corners, scratch.pilot);
  scratch.sum.resize(spectra_size(corners));
  std::ranges::fill(scratch.sum, 0.0F);

  const auto place = [corners](cv::Point corner) {
    const cv::Point at = corner - corners.tl();
    return (at.x * (corners.height + patch_side - 1) + at.y) * patch_side;
  };
  const auto transform = [&](const PatchGroup& group, const float* spectra, float* out) HWY_ATTR {
    for (int k = 0; k < group.size; ++k) {
      vertical_dct(spectra + place(group.corners[k]), out + k * patch_area);
    }
    for (int step = 1; step < group.size; step *= 2) haar_level(out, group.size, step);
  };

  HWY_ALIGN float patches[largest_group * patch_area];
  HWY_ALIGN float pilot[largest_group * patch_area];
  const auto wiener_gain = [&](int at, auto variance) HWY_ATTR {
    const auto power = Mul(Load(d, pilot + at), Load(d, pilot + at));
    return Div(power, Add(power, variance));
  };
  const auto threshold = [&](int at, auto variance) HWY_ATTR {
    const auto power = Mul(Load(d, patches + at), Load(d, patches + at));
    return IfThenElseZero(Gt(power, variance), Set(d, 1));
  };
  for (const PatchGroup& group : groups) {
    transform(group, scratch.noisy.data(), patches);
    if (wiener) transform(group, scratch.pilot.data(), pilot);
    const float noise_left = wiener ? shrink(patches, group.size, plane.variance, wiener_gain)
                                    : shrink(patches, group.size, plane.variance, threshold);
    for (int step = group.size / 2; step > 0; step /= 2) haar_level(patches, group.size, step);

    const float weight = plane.variance / std::max(noise_left, plane.variance);
    std::array<float, patch_side> row_weights = patch_window;
    for (float& row_weight : row_weights) row_weight *= weight;
    for (int k = 0; k < group.size; ++k) {
      add_vertical_inverse(patches + k * patch_area, row_weights.data(),
                           &scratch.sum[place(group.corners[k])]);
      plane.weight(group.corners[k]) += weight;
    }
  }
  add_row_spectra(scratch.sum, corners, plane.sum);
}

}  // namespace normprod::denoising::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::denoising {

HWY_EXPORT(shrink_all);

void shrink_groups(std::span<const PatchGroup> groups, cv::Rect corners, Shrinkage& plane,
                   ShrinkageScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(shrink_all)(groups, corners, plane, scratch);
}

}  // namespace normprod::denoising
#endif
