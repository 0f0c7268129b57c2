#pragma once

#include <benchmark/benchmark.h>

/// Reports the process's peak resident memory while it lives, inputs included, as `peak_MB`.
class PeakMemory {
 public:
  explicit PeakMemory(benchmark::State& state);
  ~PeakMemory();
  PeakMemory(const PeakMemory&) = delete;
  PeakMemory& operator=(const PeakMemory&) = delete;

 private:
  benchmark::State& state_;
};
