#pragma once

#include <cstddef>
#include <vector>

namespace normprod::graph {

/// Room for temporary tables, which stops allocating once it has grown.
class Scratch {
 public:
  /// Valid until the next call.
  double* take(std::size_t count) {
    if (numbers_.size() < count) numbers_.resize(count);
    return numbers_.data();
  }

 private:
  std::vector<double> numbers_;
};

}  // namespace normprod::graph
