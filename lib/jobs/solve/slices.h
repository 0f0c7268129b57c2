#pragma once

#include <normprod/model/pairwise_mrf.h>

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

namespace normprod::jobs {

/// What a picture shows of a lattice: all of an image, and evenly spaced slices of a volume.
class Slices {
 public:
  explicit Slices(const Lattice& lattice);

  /// `values` has one for each node, or none. Slices stand side by side, with NaN between them.
  cv::Mat laid_out(const cv::Mat& values) const;

  /// A sentence, after a space, that says which they are. Empty for an image.
  std::string caption() const;

 private:
  Lattice lattice_;
  std::vector<int> shown_;
};

}  // namespace normprod::jobs
