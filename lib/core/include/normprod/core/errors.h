#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

// Errors that carry what a front end needs in order to name the user's own file or setting.

namespace normprod {

/// A fault in one of several arrays or models.
class InvalidInput : public std::invalid_argument {
 public:
  /// `input` is a literal, such as "costs" or "edge-weights".
  InvalidInput(const char* input, const std::string& cause)
      : std::invalid_argument(cause), input_(input) {}

  std::string_view input() const { return input_; }

 private:
  const char* input_;
};

/// A job that was refused before its memory was taken.
class NotEnoughMemory : public std::runtime_error {
 public:
  NotEnoughMemory(std::size_t needed_bytes, std::size_t allowed_bytes);

  std::size_t needed;
  std::size_t allowed;
};

}  // namespace normprod
