#include <normprod/core/buffer.h>
#include <normprod/core/page_heap.h>

#include "catch.h"

#include <algorithm>
#include <random>

using namespace normprod;

TEST_CASE("a heap's blocks never overlap, and once they are freed it is whole again") {
  Buffer<std::byte> range(1 << 16);
  PageHeap heap(range);
  std::mt19937 random(1);
  std::vector<std::span<std::byte>> blocks(40);
  for (int round = 0; round < 4000; ++round) {
    const auto mark = static_cast<std::byte>(random() % blocks.size());
    std::span<std::byte>& block = blocks[static_cast<int>(mark)];
    REQUIRE(std::ranges::count(block, mark) == std::ssize(block));
    REQUIRE(heap.release(block.data()) == (block.data() != nullptr));
    const std::size_t size = random() % 4000;
    auto* const memory = static_cast<std::byte*>(heap.allocate(size));
    block = {memory, memory != nullptr ? size : 0};
    REQUIRE(reinterpret_cast<std::uintptr_t>(memory) % PageHeap::alignment == 0);
    std::ranges::fill(block, mark);
  }
  for (const std::span<std::byte> block : blocks) heap.release(block.data());
  CHECK(heap.allocate(range.size()) == nullptr);
  CHECK(heap.allocate(range.size() - 2 * PageHeap::alignment) != nullptr);
  CHECK_FALSE(heap.release(&random));
}
