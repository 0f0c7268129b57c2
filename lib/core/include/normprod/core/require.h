#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace normprod {

/// Throws `Error` unless the condition holds. The message is formatted only then.
template <class Error = std::invalid_argument, class... Arguments>
void require(bool holds, fmt::format_string<const Arguments&...> message,
             const Arguments&... arguments) {
  if (!holds) throw Error(fmt::format(message, arguments...));
}

}  // namespace normprod
