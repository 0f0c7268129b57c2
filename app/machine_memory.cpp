#include "machine_memory.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace normprod::app {

std::size_t memory_allowed(const Settings& settings) {
  std::size_t allowed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const auto resource : {RLIMIT_DATA, RLIMIT_AS}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) allowed = std::min<rlim_t>(allowed, limit.rlim_cur);
  }
  if (std::size_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    allowed = std::min(allowed, limit);
  }
  return std::min(allowed, settings.bytes("max-memory").value_or(allowed));
}

void check_memory(const Settings& settings, const Path& model, std::size_t bytes) {
  const std::size_t allowed = memory_allowed(settings);
  if (bytes <= allowed) return;
  const bool by_option = settings.bytes("max-memory") == allowed;
  throw FileError(
      model, fmt::format("solving it needs {} MB of memory, but {} {} MB", bytes / 1'000'000 + 1,
                         by_option ? "--max-memory is" : "this process can have only",
                         allowed / 1'000'000));
}

}  // namespace normprod::app
