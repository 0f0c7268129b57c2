#pragma once

#include <normprod/solver/gaussian_solver.h>

#include "denoise/planes.h"

namespace normprod::denoising {

/// A Gaussian MRF for each opponent plane of a picture. Its labels say how far each sample moves,
/// in the noise model's unit, so its targets are 0, and an edge's step is the difference that is
/// expected of the clean pixels less that of the noisy ones.
struct Field {
  /// The numbers are left unset.
  Field(cv::Size picture, std::size_t planes);

  /// Each pixel stays where it is.
  static Field at_rest(cv::Size picture, std::size_t planes);

  GaussianProblem problem(std::size_t plane) const;
  /// The two colour differences have the same weights.
  static std::size_t weights_of(std::size_t plane) { return plane == 0 ? 0 : 1; }

  /// Becomes the mean of both energies, of which `other` has this share.
  void merge(const Field& other, float share);
  /// Expects the differences of a picture that lies `change` from the one expected so far.
  void expect_also(const Planes& change);

  cv::Size size;
  Buffer<float> precisions;
  std::vector<Buffer<float>> edge_weights;
  std::vector<Buffer<float>> steps;
  /// Of each pixel's error once the field is solved, in the image's units. May be empty.
  cv::Mat1f deviation;
};

}  // namespace normprod::denoising
