#include <normprod/jobs/memory.h>

#include <fmt/core.h>
#include <normprod/io/text_file.h>
#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

namespace normprod::jobs {
namespace {

constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();
/// What the allocator takes beyond what is asked of it: huge pages' alignment, and freed blocks.
constexpr std::size_t allocator_bytes = 16'000'000;
constexpr double allocator_share = 0.05;

/// As each kind of limit counts it.
struct Held {
  std::size_t address_space = 0;
  std::size_t resident = 0;
  std::size_t data = 0;
};

Held held_now() {
  Held pages;
  std::size_t other = 0;
  std::ifstream("/proc/self/statm") >> pages.address_space >> pages.resident >> other >> other >>
      other >> pages.data;
  const std::size_t page = sysconf(_SC_PAGESIZE);
  return {pages.address_space * page, pages.resident * page, pages.data * page};
}

std::size_t process_limit(decltype(RLIMIT_DATA) resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur
                                                                             : no_limit;
}

std::size_t machine_memory() {
  // Measured once: a job counts its own arrays, and a batch's items must all be split alike.
  static const Held held = held_now();
  static const std::size_t physical =
      std::min<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), control_group_limit());
  const std::size_t stacks =
      tbb::this_task_arena::max_concurrency() *
      tbb::global_control::active_value(tbb::global_control::thread_stack_size);
  const auto left_of = [](std::size_t limit, std::size_t taken) {
    const std::size_t rest = limit - std::min(limit, taken + allocator_bytes);
    return rest - static_cast<std::size_t>(allocator_share * static_cast<double>(rest));
  };
  return std::min({left_of(physical, held.resident),
                   left_of(process_limit(RLIMIT_DATA), held.data + stacks),
                   left_of(process_limit(RLIMIT_AS), held.address_space + stacks)});
}

bool lists_memory(std::string_view controllers) {
  return std::ranges::count(comma_separated(controllers), "memory") > 0;
}

/// The folders of a group and of those above it, as far as they are mounted.
std::vector<Path> folders_of_group(const Path& root, const Path& group, bool version_2) {
  std::vector<Path> folders;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // "36 32 0:33 TOP PLACE … - TYPE SOURCE OPTIONS", where TOP is the group that PLACE shows.
    std::istringstream stream(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    constexpr std::size_t least_words = 10;
    if (words.size() < least_words) continue;
    const std::string& type = words[words.size() - 3];
    if (version_2 ? type != "cgroup2" : type != "cgroup" || !lists_memory(words.back())) continue;
    folders.push_back(root / Path(words[4]).relative_path());
    for (const Path& step : group.lexically_relative(words[3])) {
      folders.push_back(folders.back() / step);
    }
  }
  return folders;
}

}  // namespace

std::optional<std::size_t> reservation_limit() {
  const std::size_t limit = std::min(process_limit(RLIMIT_DATA), process_limit(RLIMIT_AS));
  return limit == no_limit ? std::nullopt : std::optional(limit);
}

std::size_t control_group_limit(const Path& root) {
  std::size_t least = no_limit;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    const bool version_2 = controllers.empty();
    if (!version_2 && !lists_memory(controllers)) continue;
    for (const Path& folder : folders_of_group(root, group, version_2)) {
      std::ifstream file(folder / (version_2 ? "memory.max" : "memory.limit_in_bytes"));
      if (std::size_t limit = 0; file >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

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
                     error.allowed == machine_memory() ? "this process's limits leave it only"
                                                       : settings.spell("max-memory") + " is",
                     error.allowed / 1'000'000);
}

}  // namespace normprod::jobs
