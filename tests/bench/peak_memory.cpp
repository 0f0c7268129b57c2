#include "peak_memory.h"

#include <malloc.h>

#include <fstream>
#include <string>

PeakMemory::PeakMemory(benchmark::State& state) : state_(state) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // Resets the high-water mark; see proc(5).
}

PeakMemory::~PeakMemory() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  double kilobytes = 0;
  status >> kilobytes;
  state_.counters["peak_MB"] = kilobytes / 1024;
}
