#pragma once

#include "settings.h"

#include <cstddef>

namespace normprod::app {

/// In bytes: --max-memory if given, but no more than the machine, the container and the process's
/// limits allow.
std::size_t memory_allowed(const Settings& settings);

/// Throws FileError about `model`, with both figures, if `bytes` is more than that.
void check_memory(const Settings& settings, const Path& model, std::size_t bytes);

}  // namespace normprod::app
