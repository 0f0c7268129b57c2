// The two ways to fill a vector. A *row* has the labels of one node or edge across its lanes, which
// suits sums over a node's edges. The message kernels want one edge in each lane.

#if defined(NORMPROD_PAIRWISE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_PAIRWISE_LANES_INL_H
#undef NORMPROD_PAIRWISE_LANES_INL_H
#else
#define NORMPROD_PAIRWISE_LANES_INL_H
#endif

#include "grid/messages/messages-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::pairwise::HWY_NAMESPACE {

// The grid solver's arithmetic and message kernels serve here too.
using namespace grid::HWY_NAMESPACE;
namespace hn = hwy::HWY_NAMESPACE;
using grid::Workspace;

constexpr int log2_of(int power) { return std::countr_zero(static_cast<unsigned>(power)); }

/// Moves the even entries of `count` vectors in front of the odd ones, so many times. Each round
/// rotates the bits of an entry's index by one.
template <int rounds, class V, int count>
HWY_INLINE void unshuffle(V (&vectors)[count]) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (rounds > 0) {
    const hn::DFromV<V> tag;
    V moved[count];
#pragma GCC unroll 16
    for (int k = 0; k < count / 2; ++k) {
      moved[k] = hn::ConcatEven(tag, vectors[2 * k + 1], vectors[2 * k]);
      moved[k + count / 2] = hn::ConcatOdd(tag, vectors[2 * k + 1], vectors[2 * k]);
    }
#pragma GCC unroll 16
    for (int k = 0; k < count; ++k) vectors[k] = moved[k];
    unshuffle<rounds - 1>(vectors);
  }
#else
  (void)vectors;
#endif
}

/// The rows of one batch, on their way into the lanes or out of them. A row is worked on in pieces
/// of `width` labels, and one that is narrower than a vector is a single piece.
template <class T, int width>
class Stage {
 public:
  using V = Vector<T>;
  using Tag = hn::CappedTag<T, width>;
  static constexpr int lanes = lane_count<V>;

  /// For `count` rows, and whole vectors of them.
  static std::size_t room_for(std::size_t count) { return (count / lanes + 1) * lanes; }

  Stage(int labels, std::size_t row_size, std::size_t count, Workspace& workspace)
      : labels_(labels),
        row_size_(row_size),
        room_(room_for(count)),
        numbers_(workspace.take<T>(room_ * row_size)) {
    std::fill_n(numbers_, room_ * row_size,
                0);  // The lanes past the last row work on what is left.
  }

  std::size_t row_size() const { return width < lanes ? width : row_size_; }

  /// The piece that starts at label `at`, of each row in turn.
  T* pieces(std::size_t at) const { return numbers_ + at * room_; }

  /// Gives one vector for each label, with the rows from `first` on in its lanes. Returns their
  /// minimum.
  HWY_INLINE V to_lanes(std::size_t first, V* HWY_RESTRICT by_label) const {
    V least = top<V>();
    for (std::size_t at = 0; at < row_size(); at += width) {
      V block[width];
      for (int k = 0; k < width; ++k)
        block[k] = hn::Load(hn::DFromV<V>(), pieces(at) + first * width + k * lanes);
      unshuffle<log2_of(width)>(block);
#pragma GCC unroll 16
      for (int k = 0; k < width; ++k) {
        if (at + k < labels_) least = hn::Min(least, by_label[at + k] = block[k]);
      }
    }
    return least;
  }

  /// The way back, from `of_label(l)`. The rows' padding becomes 0.
  template <class OfLabel>
  HWY_INLINE void from_lanes(std::size_t first, const OfLabel& of_label) const {
    for (std::size_t at = 0; at < row_size(); at += width) {
      V block[width];
#pragma GCC unroll 16
      for (int k = 0; k < width; ++k) block[k] = at + k < labels_ ? of_label(at + k) : all<V>(0);
      unshuffle<log2_of(lanes)>(block);
      for (int k = 0; k < width; ++k)
        hn::Store(block[k], hn::DFromV<V>(), pieces(at) + first * width + k * lanes);
    }
  }

 private:
  std::size_t labels_;
  std::size_t row_size_;
  std::size_t room_;
  T* numbers_;
};

}  // namespace normprod::pairwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
