#include "denoise/observation.h"

#include <algorithm>
#include <cmath>

#include "denoise/fill.h"

namespace normprod::denoising {

Observation::Observation(Planes given, ValueRange whole_range)
    : samples(std::move(given)),
      filled(samples),
      has_gaps(std::ranges::any_of(
          samples, [](const cv::Mat1f& plane) { return std::isnan(cv::sum(plane)[0]); })),
      range(whole_range) {
  if (!has_gaps) return;
  filled = planes_of(samples.size(), [&](std::size_t c) {
    return fill_smoothly(samples[c], presence(samples[c]));
  });
}

}  // namespace normprod::denoising
