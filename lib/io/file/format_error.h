#pragma once

#include <stdexcept>

namespace normprod {

/// What is wrong with some bytes. Whoever knows their file's name turns it into a FileError.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace normprod
