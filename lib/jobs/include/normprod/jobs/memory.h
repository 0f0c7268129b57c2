#pragma once

#include <normprod/core/errors.h>
#include <normprod/jobs/settings.h>

#include <cstddef>
#include <filesystem>
#include <limits>

namespace normprod::jobs {

/// In bytes: `max-memory`, or else `by_default`, but no more than the machine, the control group
/// and the process's limits leave, beside what the process held when it first asked.
std::size_t memory_allowed(const Settings& settings,
                           std::size_t by_default = std::numeric_limits<std::size_t>::max());

/// For a front end to call before a job. If memory is plentiful, the process from then on keeps up
/// to 512 MB that jobs free, for their later arrays and for later jobs. It sets OpenCV's default
/// allocator.
void reuse_freed_memory(const Settings& settings);

/// The lesser of `ulimit -v` and `ulimit -d`, if either is set.
std::optional<std::size_t> reservation_limit();

/// The least limit of this process's control groups and those above them, in version 1 or 2.
/// `root` is the folder that holds proc/ and sys/.
std::size_t control_group_limit(const std::filesystem::path& root = "/");

/// Throws NotEnoughMemory if `bytes` is more than that.
void check_memory(const Settings& settings, std::size_t bytes);

/// A message with both figures, which says where the limit comes from.
std::string explain(const NotEnoughMemory& error, const Settings& settings);

}  // namespace normprod::jobs
