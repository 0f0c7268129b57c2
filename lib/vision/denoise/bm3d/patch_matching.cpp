#include "denoise/bm3d/patch_matching.h"

#include <normprod/core/buffer.h>

#include <algorithm>
#include <bit>

#include "denoise/planes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "denoise/bm3d/patch_matching.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace normprod::denoising::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Keys = hn::RebindToSigned<Floats>;

/// A candidate's key is the bits of its distance, with its place in the window in the lowest ones.
/// Keys are all different, and sort as the distances do.
constexpr std::int32_t place_mask = 4 * largest_radius * largest_radius - 1;
constexpr int shortlist = 2 * largest_group;

/// The squared difference between the cell at `corner` and each of its shifted copies.
void cell_distances(const cv::Mat1f& image, cv::Point corner, int radius, float* HWY_RESTRICT out) {
  const Floats d;
  const std::ptrdiff_t stride = image.step1();
  const float* corner_pixel = &image(corner);
  float cell[lattice_step][lattice_step];
  for (int y = 0; y < lattice_step; ++y)
    std::copy_n(corner_pixel + y * stride, lattice_step, cell[y]);
  for (int dx = -radius; dx < radius; dx += Lanes(d)) {
    // Each row of the image is loaded once, for the four vertical shifts that it is part of. These
    // are the sums of the shifts that have had one, two and three rows so far.
    auto one = Zero(d), two = Zero(d), three = Zero(d);
    for (int row = -radius; row < radius + lattice_step - 1; ++row) {
      const float* shifted = corner_pixel + row * stride + dx;
      auto four = three;
      three = two;
      two = one;
      one = Zero(d);
      for (int x = 0; x < lattice_step; ++x) {
        const auto pixels = LoadU(d, shifted + x);
        const auto add = [&](int y, auto& sum) HWY_ATTR {
          const auto difference = Sub(pixels, Set(d, cell[y][x]));
          sum = MulAdd(difference, difference, sum);
        };
        add(0, one);
        add(1, two);
        add(2, three);
        add(3, four);
      }
      const int finished = row + radius - (lattice_step - 1);
      if (finished >= 0) Store(four, d, out + finished * 2 * radius + dx + radius);
    }
  }
}

int count_below(const std::int32_t* keys, int count, std::int32_t limit) {
  const Keys d;
  auto sum = Zero(d);
  for (int k = 0; k < count; k += Lanes(d)) {
    sum = Sub(sum, VecFromMask(d, Lt(Load(d, keys + k), Set(d, limit))));
  }
  return GetLane(SumOfLanes(d, sum));
}

/// Writes the least keys below `limit` in order, at least `wanted` if there are so many, and
/// returns their number.
int least_keys(const std::int32_t* keys, int count, int wanted, std::int32_t limit,
               std::int32_t* sorted) {
  const Keys d;
  // Lane by lane, the least keys of a few blocks are `wanted` different ones or more. So the
  // greatest of them is a limit with enough below it, and bisection soon leaves few enough to rank.
  const int blocks =
      static_cast<int>(std::max<std::size_t>(1, std::bit_ceil<unsigned>(wanted) / Lanes(d)));
  auto least = Set(d, limit);
  auto greatest = Zero(d);
  for (int block = 0; block < blocks; ++block) {
    auto best = Set(d, limit - 1);
    for (int k = block * Lanes(d); k < count; k += blocks * Lanes(d))
      best = Min(best, Load(d, keys + k));
    least = Min(least, best);
    greatest = Max(greatest, best);
  }
  std::int32_t too_low = GetLane(MinOfLanes(d, least));
  limit = GetLane(MaxOfLanes(d, greatest)) + 1;
  for (int below = count_below(keys, count, limit); below > 2 * wanted;) {
    const std::int32_t middle = too_low + (limit - too_low) / 2;
    if (const int found = count_below(keys, count, middle); found < wanted) {
      too_low = middle;
    } else {
      limit = middle;
      below = found;
    }
  }

  HWY_ALIGN std::int32_t kept[shortlist + 16];
  int size = 0;
  for (int k = 0; k < count; k += Lanes(d)) {
    const auto key = Load(d, keys + k);
    const auto near = Lt(key, Set(d, limit));
    StoreU(Compress(key, near), d, kept + size);
    size += CountTrue(d, near);
  }
  StoreU(Set(d, limit), d, kept + size);
  for (int k = 0; k < size; k += Lanes(d)) {
    const auto key = Load(d, kept + k);
    auto rank = Zero(d);
    for (int other = 0; other < size; ++other) {
      rank = Sub(rank, VecFromMask(d, Lt(Set(d, kept[other]), key)));
    }
    ScatterIndex(key, d, sorted, rank);
  }
  return size;
}

}  // namespace

void match_lattice(const cv::Mat1f& image, cv::Point first, cv::Size count,
                   const PatchSearch& search, PatchGroup* group) {
  const Floats d;
  const Keys di;
  const int side = 2 * search.radius;
  const int window = side * side;
  const int side_bits = std::countr_zero(static_cast<unsigned>(side));
  const auto limit = std::bit_cast<std::int32_t>(unmatchable * unmatchable / 4);
  // For each column of references, the distances of the upper two cells.
  Buffer<float> upper_halves(static_cast<std::size_t>(count.width) * window);
  Buffer<float> left(window);
  Buffer<float> right(window);
  Buffer<std::int32_t> keys(window);
  std::array<std::int32_t, shortlist + 1> sorted{};

  for (int row = 0; row <= count.height; ++row) {
    cell_distances(image, first + cv::Point(0, row) * lattice_step, search.radius, right.data());
    for (int column = 0; column < count.width; ++column) {
      left.swap(right);
      cell_distances(image, first + cv::Point(column + 1, row) * lattice_step, search.radius,
                     right.data());
      float* upper = &upper_halves[static_cast<std::size_t>(column) * window];
      auto place = Iota(di, 0);
      for (int k = 0; k < window; k += Lanes(d)) {
        const auto lower = Add(Load(d, &left[k]), Load(d, &right[k]));
        if (row > 0) {
          const auto distance = BitCast(di, Add(lower, Load(d, upper + k)));
          Store(Or(And(distance, Set(di, 0x7fffffff - place_mask)), place), di, &keys[k]);
          place = Add(place, Set(di, Lanes(d)));
        }
        Store(lower, d, upper + k);
      }
      if (row == 0) continue;

      keys[search.radius * side + search.radius] = limit;  // The reference is first in any case.
      const int others = search.most_patches - 1;
      const int found = least_keys(keys.data(), window, others, limit, sorted.data());
      const cv::Point reference = first + cv::Point(column, row - 1) * lattice_step;
      group->size = std::bit_floor(static_cast<unsigned>(std::min(found, others) + 1));
      group->corners[0] = reference;
      for (int k = 1; k < group->size; ++k) {
        const int at = sorted[k - 1] & place_mask;
        group->corners[k] = reference + cv::Point((at & (side - 1)) - search.radius,
                                                  (at >> side_bits) - search.radius);
      }
      ++group;
    }
  }
}

}  // namespace normprod::denoising::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::denoising {

HWY_EXPORT(match_lattice);

void match_patches(const cv::Mat1f& image, cv::Point first, cv::Size count,
                   const PatchSearch& search, std::vector<PatchGroup>& groups) {
  const std::size_t start = groups.size();
  groups.resize(start + count.area());
  if (search.radius > 0) {
    HWY_DYNAMIC_DISPATCH(match_lattice)(image, first, count, search, &groups[start]);
    return;
  }
  for (int k = 0; k < count.area(); ++k) {
    groups[start + k].size = 1;
    groups[start + k].corners[0] =
        first + cv::Point(k % count.width, k / count.width) * lattice_step;
  }
}

}  // namespace normprod::denoising
#endif
