#include "denoise/noise/flat_patches.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <opencv2/core.hpp>

namespace normprod::denoising {
namespace {

constexpr int most_patches = 6000;
constexpr std::size_t most_levels = 8;
constexpr std::size_t least_patches = 150;
/// The share of patches that count as flat, within a level and for the spectrum.
constexpr float flat_share_of_level = 0.25F;
constexpr float flat_share = 0.12F;

using Patch = cv::Matx<float, patch_side, patch_side>;

Patch dct_matrix() {
  Patch matrix;
  cv::dct(Patch::eye(), matrix, cv::DCT_ROWS);
  return matrix;
}

std::size_t flat_count(std::size_t patches, float share) {
  return std::min(patches, std::max<std::size_t>(8, std::lround(share * patches)));
}

}  // namespace

float band_mean(const Spectrum& spectrum, int first, int last) {
  float sum = 0;
  int count = 0;
  for (int row = 0; row < patch_side; ++row) {
    for (int column = std::max(first - row, 0); column <= std::min(last - row, patch_side - 1);
         ++column, ++count) {
      sum += spectrum[row * patch_side + column];
    }
  }
  return sum / count;
}

float high_band(const Spectrum& spectrum) {
  std::vector<double> high;
  for (int at = 0; at < patch_area; ++at) {
    if (at / patch_side + at % patch_side >= 7) high.push_back(spectrum[at]);
  }
  return static_cast<float>(quantile(high, 0.5));
}

std::vector<cv::Point> usable_patches(const Planes& samples, ValueRange range, Clipping clipping) {
  const cv::Size room = samples[0].size() - cv::Size(patch_side - 1, patch_side - 1);
  if (room.empty()) return {};
  // An odd stride meets every phase of a JPEG's blocks.
  const int stride = cvRound(std::sqrt(1.0 * room.area() / most_patches)) | 1;
  std::vector<cv::Point> corners;
  for (int y = 0; y < room.height; y += stride) {
    for (int x = 0; x < room.width; x += stride) corners.emplace_back(x, y);
  }

  constexpr int unusable = patch_area + 1;
  std::vector<int> clipped(corners.size());
  tbb::parallel_for(std::size_t{0}, corners.size(), [&](std::size_t k) {
    int missing = 0;
    int repeated = 0;
    for (const cv::Mat1f& plane : samples) {
      int at_ends = 0;
      for (int y = 0; y < patch_side; ++y) {
        const float* row = &plane(corners[k].y + y, corners[k].x);
        for (int x = 0; x < patch_side; ++x) {
          missing += std::isnan(row[x]);
          repeated += row[x] == plane(corners[k]);
          at_ends +=
              (clipping.low & (row[x] == range.low)) | (clipping.high & (row[x] == range.high));
        }
      }
      clipped[k] = std::max(clipped[k], at_ends);
    }
    if (missing > 0 || repeated == patch_area * std::ssize(samples)) clipped[k] = unusable;
  });

  // On a page, the patches with least white are the busiest, so there all of them count.
  const double least_clipped_fifth = quantile({clipped.begin(), clipped.end()}, 0.2);
  const double most_clipped =
      least_clipped_fifth > patch_area / 4.0 ? patch_area : std::max(least_clipped_fifth, 2.0);
  std::vector<cv::Point> usable;
  for (std::size_t k = 0; k < corners.size(); ++k) {
    if (clipped[k] <= most_clipped) usable.push_back(corners[k]);
  }
  return usable;
}

std::vector<PatchPower> patch_powers(const cv::Mat1f& plane, std::span<const cv::Point> corners,
                                     float scale) {
  const Patch right = dct_matrix();
  const Patch left = right.t();
  std::vector<PatchPower> patches(corners.size());
  tbb::parallel_for(std::size_t{0}, corners.size(), [&](std::size_t k) {
    const float first = plane(corners[k]);
    Patch patch;
    for (int at = 0; at < patch_area; ++at) {
      patch.val[at] =
          (plane(corners[k] + cv::Point(at % patch_side, at / patch_side)) - first) / scale;
    }
    const Patch coefficients = left * patch * right;
    std::ranges::transform(coefficients.val, patches[k].power.begin(), square<float>);
    patches[k].power[0] = 0;
    patches[k].level = first + scale * coefficients(0, 0) / patch_side;
  });
  return patches;
}

std::vector<LevelNoise> noise_by_level(const cv::Mat1f& plane, std::span<const cv::Point> corners,
                                       ValueRange range) {
  const std::vector<PatchPower> patches = patch_powers(plane, corners, range.span());
  struct Candidate {
    float level;
    float roughness;
    const Spectrum* power;
  };
  std::vector<Candidate> all;
  all.reserve(patches.size());
  for (const PatchPower& patch : patches) {
    all.push_back({patch.level, 2 * band_mean(patch.power, 1, 3) + band_mean(patch.power, 5, 6),
                   &patch.power});
  }
  std::ranges::sort(all, {}, &Candidate::level);

  const std::size_t count = std::clamp<std::size_t>(all.size() / least_patches, 1, most_levels);
  std::vector<LevelNoise> levels;
  for (std::size_t k = 0; k < count; ++k) {
    const std::span bin(all.begin() + all.size() * k / count,
                        all.begin() + all.size() * (k + 1) / count);
    const std::span flat = bin.first(flat_count(bin.size(), flat_share_of_level));
    std::ranges::nth_element(bin, bin.begin() + flat.size() - 1, {}, &Candidate::roughness);
    double level = 0;
    Spectrum sum{};
    for (const Candidate& patch : flat) {
      level += patch.level;
      std::ranges::transform(sum, *patch.power, sum.begin(), std::plus());
    }
    const double high = std::max(high_band(sum), 1e-14F);
    levels.push_back({static_cast<float>(level / flat.size()),
                      high / flat.size() * square<double>(range.span()),
                      static_cast<float>(band_mean(sum, 4, 4) / high)});
  }
  return levels;
}

double variance_in_gaps(const cv::Mat1f& plane, std::span<const cv::Point> corners, float scale) {
  constexpr int side = patch_side / 2;
  std::vector<double> variances(4 * corners.size());
  tbb::parallel_for(std::size_t{0}, variances.size(), [&](std::size_t k) {
    const cv::Point corner = corners[k / 4] + cv::Point(k % 2, k / 2 % 2) * side;
    double sum = 0;
    double squares = 0;
    for (int at = 0; at < side * side; ++at) {
      const double value =
          (plane(corner + cv::Point(at % side, at / side)) - plane(corner)) / scale;
      sum += value;
      squares += value * value;
    }
    variances[k] = (squares - sum * sum / (side * side)) / (side * side - 1);
  });
  // A tenth of the variances of 16 normal samples lie below 0.57 of the true one.
  return quantile(variances, 0.1) / 0.57;
}

FlatSpectra flat_spectra(std::span<const std::vector<PatchPower>> planes) {
  std::vector<double> energies(planes[0].size());
  for (const std::vector<PatchPower>& patches : planes) {
    for (std::size_t k = 0; k < patches.size(); ++k) {
      energies[k] += std::reduce(patches[k].power.begin(), patches[k].power.end());
    }
  }
  const float limit =
      quantile(energies, 1.0 * flat_count(energies.size(), flat_share) / energies.size());

  std::vector<Spectrum> spectra;
  for (const std::vector<PatchPower>& patches : planes) {
    Spectrum sum{};
    Spectrum count{};
    for (std::size_t k = 0; k < patches.size(); ++k) {
      // A coefficient counts where the others are small, unless it is itself plainly the picture.
      if (energies[k] > 1.5F * limit) continue;
      for (int at = 0; at < patch_area; ++at) {
        const float counts = energies[k] - patches[k].power[at] <= limit ? 1 : 0;
        sum[at] += counts * patches[k].power[at];
        count[at] += counts;
      }
    }
    std::ranges::transform(sum, count, spectra.emplace_back().begin(), std::divides());
  }

  std::vector<double> middle;
  for (const PatchPower& patch : planes[0]) middle.push_back(band_mean(patch.power, 2, 7));
  const double floor = std::max(quantile(middle, 0.02), 1e-20);
  return {spectra, static_cast<float>(floor), static_cast<float>(quantile(middle, 0.25) / floor)};
}

}  // namespace normprod::denoising
