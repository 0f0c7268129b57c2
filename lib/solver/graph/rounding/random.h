#pragma once

#include <cstdint>

namespace normprod::graph {

/// SplitMix64 (Steele, Lea and Flood). Unlike the standard engines it costs nothing to seed, so
/// each block of a parallel sweep can have its own stream.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  /// In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  int below(int count) { return static_cast<int>(fraction() * count); }

 private:
  std::uint64_t state_;
};

}  // namespace normprod::graph
