#pragma once

#include <cstdint>

/// Input past these is refused before its memory is taken. docs/formats.md states them.
namespace normprod::limits {

constexpr std::int64_t pixels = 500'000'000;
constexpr std::int64_t image_planes = 100'000;
constexpr std::int64_t image_side = 1'000'000;
constexpr std::int64_t image_file_bytes = 2'000'000'000;
constexpr std::int64_t text_file_bytes = 4'000'000'000;

}  // namespace normprod::limits
