// Transposes a square of numbers that is held one row to a vector.

#if defined(NORMPROD_GRID_TRANSPOSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_TRANSPOSE_INL_H
#undef NORMPROD_GRID_TRANSPOSE_INL_H
#else
#define NORMPROD_GRID_TRANSPOSE_INL_H
#endif

#include "grid/layout/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR

/// Transposes the square that each 128-bit block holds in `rows`, by repeated perfect shuffles.
template <class V, int count>
HWY_INLINE void transpose_within_blocks(V (&rows)[count]) {
  const hn::DFromV<V> tag;
  HWY_UNROLL(3)
  for (int round = 1; round < count; round *= 2) {
    V shuffled[count];
    for (int k = 0; k < count / 2; ++k) {
      shuffled[2 * k] = hn::InterleaveLower(tag, rows[k], rows[k + count / 2]);
      shuffled[2 * k + 1] = hn::InterleaveUpper(tag, rows[k], rows[k + count / 2]);
    }
    for (int k = 0; k < count; ++k) rows[k] = shuffled[k];
  }
}

/// Transposes the square of 128-bit blocks in `rows`.
template <class V, int count>
HWY_INLINE void transpose_blocks(V (&rows)[count]) {
  static_assert(count <= 4);
  const hn::DFromV<V> tag;
  if constexpr (count == 4) {
    for (int k = 0; k < count; k += 2) {
      const V first = rows[k];
      rows[k] = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(rows[k + 1]), first);
      rows[k + 1] = hn::OddEvenBlocks(rows[k + 1], hn::SwapAdjacentBlocks(first));
    }
  }
  for (int k = 0; k < count / 2; ++k) {
    const V first = rows[k];
    rows[k] = hn::ConcatLowerLower(tag, rows[k + count / 2], first);
    rows[k + count / 2] = hn::ConcatUpperUpper(tag, rows[k + count / 2], first);
  }
}

#endif

/// Calls `load(row)` for every row, and only then `store(column, vector)` for every column, so the
/// two may use the same memory.
template <class V, class Load, class Store>
HWY_INLINE void transpose(const Load& load, const Store& store) {
#if HWY_TARGET == HWY_SCALAR
  store(0, load(0));
#else
  constexpr int blocks = sizeof(V) / 16;
  constexpr int block_lanes = lane_count<V> / blocks;
  V halfway[block_lanes][blocks];
  for (int block = 0; block < blocks; ++block) {
    V rows[block_lanes];
    for (int k = 0; k < block_lanes; ++k) rows[k] = load(block * block_lanes + k);
    transpose_within_blocks(rows);
    for (int k = 0; k < block_lanes; ++k) halfway[k][block] = rows[k];
  }
  for (int k = 0; k < block_lanes; ++k) {
    transpose_blocks(halfway[k]);
    for (int block = 0; block < blocks; ++block) store(block * block_lanes + k, halfway[k][block]);
  }
#endif
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
