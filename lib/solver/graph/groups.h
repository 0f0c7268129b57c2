#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace normprod::graph {

/// A list of items for each key, in flat storage.
template <class Item>
class Groups {
 public:
  Groups() = default;

  /// Calls `list(add)` twice. It must call `add(key, item)` for each item, in the order to keep.
  template <class List>
  Groups(int keys, List list) : starts_(keys + 2) {
    list([&](int key, const Item& /*item*/) { ++starts_[key + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    items_.resize(starts_.back());
    list([&](int key, const Item& item) { items_[starts_[key + 1]++] = item; });
  }

  std::span<const Item> operator[](int key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }
  std::size_t item_count() const { return items_.size(); }
  int key_count() const { return static_cast<int>(starts_.size()) - 2; }

 private:
  std::vector<std::size_t> starts_{0, 0};
  std::vector<Item> items_;
};

}  // namespace normprod::graph
