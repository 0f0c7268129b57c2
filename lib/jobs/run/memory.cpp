#include <normprod/jobs/memory.h>

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace normprod::jobs {
namespace {

std::size_t machine_memory() {
  std::size_t allowed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const auto resource : {RLIMIT_DATA, RLIMIT_AS}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) allowed = std::min<rlim_t>(allowed, limit.rlim_cur);
  }
  if (std::size_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    allowed = std::min(allowed, limit);
  }
  return allowed;
}

}  // namespace

std::size_t memory_allowed(const Settings& settings, std::size_t by_default) {
  return std::min(machine_memory(), settings.bytes("max-memory").value_or(by_default));
}

void check_memory(const Settings& settings, std::size_t bytes) {
  if (const std::size_t allowed = memory_allowed(settings); bytes > allowed) {
    throw NotEnoughMemory(bytes, allowed);
  }
}

std::string explain(const NotEnoughMemory& error, const Settings& settings) {
  return fmt::format("it needs at least {} MB of memory, but {} {} MB",
                     error.needed / 1'000'000 + 1,
                     error.allowed == machine_memory() ? "this process can have only"
                                                       : settings.spell("max-memory") + " is",
                     error.allowed / 1'000'000);
}

}  // namespace normprod::jobs
