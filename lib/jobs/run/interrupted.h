#pragma once

#include <stdexcept>

namespace normprod::jobs {

/// A solve was stopped before it had a result worth keeping.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace normprod::jobs
