#pragma once

#include <normprod/core/errors.h>
#include <normprod/jobs/settings.h>

#include <cstddef>
#include <limits>

namespace normprod::jobs {

/// In bytes: `max-memory`, or else `by_default`, but no more than the machine, the container and
/// the process's limits allow.
std::size_t memory_allowed(const Settings& settings,
                           std::size_t by_default = std::numeric_limits<std::size_t>::max());

/// Throws NotEnoughMemory if `bytes` is more than that.
void check_memory(const Settings& settings, std::size_t bytes);

/// A message with both figures, which says where the limit comes from.
std::string explain(const NotEnoughMemory& error, const Settings& settings);

}  // namespace normprod::jobs
