#pragma once

#include <normprod/core/progress.h>

#include <span>
#include <vector>

#include "network/convolution.h"

namespace normprod::network {

/// A convolutional network in integers. Its result is the same for any thread count.
class Network {
 public:
  /// From what training/export.py writes.
  explicit Network(std::span<const char> file);

  /// The maps that no layer reads, in order; or none if it was stopped.
  std::vector<FeatureMap> run(std::vector<FeatureMap> inputs, const Progress& progress = {}) const;

 private:
  std::vector<Layer> layers_;
};

}  // namespace normprod::network
