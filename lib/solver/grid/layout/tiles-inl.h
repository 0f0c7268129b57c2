// Where the numbers of a grid lie in memory.
//
// A vector holds one number from each of several neighbouring chains: a strip. The strips of
// columns and of rows cross in square tiles, and a pass transposes each tile as it leaves it, ready
// for the pass that crosses it next.

#if defined(NORMPROD_GRID_TILES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_TILES_INL_H
#undef NORMPROD_GRID_TILES_INL_H
#else
#define NORMPROD_GRID_TILES_INL_H
#endif

#include <normprod/core/buffer.h>

#include <cassert>
#include <memory>
#include <utility>
#include <vector>

#include "grid/engine/workspace.h"
#include "grid/layout/lanes-inl.h"
#include "grid/layout/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// Which chains a pass follows.
enum Direction { columns, rows };

constexpr Direction crossing(Direction direction) { return direction == rows ? columns : rows; }

/// The chains that share a vector's lanes.
struct Strip {
  Direction direction = columns;
  int index = 0;
  int first_chain = 0;
  /// Lanes past these lie outside the grid.
  int chains = 0;
  int length = 0;
};

template <class V>
struct Tiling {
  static constexpr int side = lane_count<V>;

  int width = 0;
  int height = 0;

  int chains(Direction direction) const { return direction == columns ? width : height; }
  int strips(Direction direction) const { return (chains(direction) + side - 1) / side; }

  Strip strip(Direction direction, int index) const {
    return {direction, index, index * side, std::min(side, chains(direction) - index * side),
            chains(crossing(direction))};
  }

  /// The index in the image of the pixel in a strip's first lane.
  std::size_t pixel(const Strip& strip, std::size_t position) const {
    const std::size_t chain = strip.first_chain;
    return strip.direction == columns ? position * width + chain : chain * width + position;
  }

  /// From that pixel to the one in the next lane.
  std::size_t stride(const Strip& strip) const { return strip.direction == columns ? 1 : width; }

  /// Calls `task(strip of columns, y)` all over one row of tiles, padding included, in the order
  /// of a volume's memory.
  template <class Task>
  HWY_INLINE void for_each_position(int band, const Task& task) const {
    for (int index = 0; index < strips(columns); ++index) {
      for (int y = band * side; y < (band + 1) * side; ++y) task(strip(columns, index), y);
    }
  }
};

/// A number for each label of each pixel, as [tile][position along the chains][label][lane].
template <class V>
class Volume {
 public:
  static constexpr int side = lane_count<V>;

  Volume() = default;
  Volume(Tiling<V> tiling, int labels)
      : tiles_across_(tiling.strips(columns)),
        // A stride of many whole cache lines would crowd a tile's rows into few cache sets.
        stride_(labels % 16 == 0 ? labels + 1 : labels),
        numbers_(tiles_across_ * tiling.strips(rows) * side * stride_ * side) {}

  bool empty() const { return numbers_.empty(); }

  /// Vectors from one position of a tile to the next.
  std::size_t stride() const { return stride_; }

  const V* at(const Strip& strip, unsigned position) const {
    assert(!empty() && position < static_cast<unsigned>(strip.length + side - 1) / side * side);
    const std::size_t along = position / side;
    const std::size_t tile = strip.direction == columns ? along * tiles_across_ + strip.index
                                                        : strip.index * tiles_across_ + along;
    return reinterpret_cast<const V*>(numbers_.data()) + (tile * side + position % side) * stride_;
  }
  V* at(const Strip& strip, unsigned position) {
    return const_cast<V*>(std::as_const(*this).at(strip, position));
  }

 private:
  std::size_t tiles_across_ = 0;
  std::size_t stride_ = 0;
  Buffer<Lane<V>> numbers_;
};

/// Transposes each label's square of a tile. `load` and `store` take an index into the tile.
template <class V, class Load, class Store>
HWY_INLINE void transpose_tile(int labels, std::size_t stride, const Load& load,
                               const Store& store) {
  for (int label = 0; label < labels; ++label) {
    transpose<V>([&](int row) HWY_ATTR { return load(row * stride + label); },
                 [&](int column, V values) HWY_ATTR { store(column * stride + label, values); });
  }
}

template <class V>
HWY_NOINLINE void transpose_tile(int labels, std::size_t stride, const V* from, V* to) {
  transpose_tile<V>(
      labels, stride, [=](std::size_t at) HWY_ATTR { return from[at]; },
      [=](std::size_t at, V values) HWY_ATTR { to[at] = values; });
}

/// Room for an engine's planes, in one block: apart, most would be too small for huge pages.
template <class V>
struct PlanePool {
  static constexpr int side = lane_count<V>;
  static constexpr int capacity = 20;

  PlanePool(Tiling<V> grid, Workers& threads) : tiling(grid), workers(threads) {
    const std::size_t width = tiling.strips(columns) * side;
    const std::size_t height = tiling.strips(rows) * side;
    const std::size_t size = width * height + 2 * std::max(width, height);
    block.resize(capacity * size);
    for (int k = capacity - 1; k >= 0; --k) unused.push_back(&block[k * size]);
  }

  Tiling<V> tiling;
  Workers& workers;
  Buffer<Lane<V>> block;
  std::vector<Lane<V>*> unused;
};

/// A number for each pixel, as [position along the chains][chain]: for columns, that is the
/// image's own order. Reading one chain or one position outside the grid is safe.
template <class V>
class Plane {
 public:
  static constexpr int side = lane_count<V>;

  Plane() = default;
  Plane(PlanePool<V>& pool, Direction direction)
      : direction_(direction),
        pitch_(pool.tiling.strips(direction) * side),
        numbers_(pool.unused.at(pool.unused.size() - 1), {&pool}) {
    pool.unused.pop_back();
    const Direction across = crossing(direction);
    std::fill(line(-1), line(0), 0);
    std::fill(line(pool.tiling.chains(across)), line(pool.tiling.strips(across) * side + 1), 0);
  }

  bool empty() const { return !numbers_; }
  std::size_t pitch() const { return pitch_; }

  Lane<V>* line(int position) { return numbers_.get() + (position + 1) * pitch_; }
  const Lane<V>* line(int position) const { return numbers_.get() + (position + 1) * pitch_; }

  HWY_INLINE V load(int position, int first_chain) const {
    return hn::LoadU(hn::DFromV<V>(), line(position) + first_chain);
  }
  HWY_INLINE void store(int position, int first_chain, V values) {
    hn::StoreU(values, hn::DFromV<V>(), line(position) + first_chain);
  }

  /// The same numbers, laid out for the crossing chains.
  Plane transposed() const {
    if (empty()) return {};
    PlanePool<V>& pool = *numbers_.get_deleter().pool;
    Plane result(pool, crossing(direction_));
    pool.workers.for_each(pool.tiling.strips(direction_), [&](int strip, Workspace&) HWY_ATTR {
      const int chain = strip * side;
      for (int position = 0; position < static_cast<int>(result.pitch_); position += side) {
        transpose<V>([&](int k) HWY_ATTR { return load(position + k, chain); },
                     [&](int k, V values) HWY_ATTR { result.store(chain + k, position, values); });
      }
    });
    return result;
  }

 private:
  struct GiveBack {
    PlanePool<V>* pool;
    void operator()(Lane<V>* numbers) const { pool->unused.push_back(numbers); }
  };

  Direction direction_ = columns;
  std::size_t pitch_ = 0;
  std::unique_ptr<Lane<V>, GiveBack> numbers_;
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
