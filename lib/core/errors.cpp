#include <normprod/core/errors.h>

#include <fmt/core.h>

#include <cmath>

namespace normprod {

NotEnoughMemory::NotEnoughMemory(std::size_t needed_bytes, std::size_t allowed_bytes)
    : std::runtime_error(
          fmt::format("this job needs at least {:.0f} MB of memory, and may take {:.0f} MB",
                      std::ceil(needed_bytes / 1e6), std::floor(allowed_bytes / 1e6))),
      needed(needed_bytes),
      allowed(allowed_bytes) {}

}  // namespace normprod
