#include <algorithm>
#include <array>
#include <cmath>

#include "denoise/learned/field_network.h"
#include "denoise/learned/local_means.h"
#include "denoise/learned/patch_estimate.h"
#include "denoise/restoration.h"

namespace normprod::denoising {
namespace {

/// The result is then within 0.01 dB of the optimum's.
constexpr double default_gap = 0.005;
constexpr int default_iterations = 25;
/// Past this, each plane is the integral of its expected differences, to within rounding.
constexpr double most_weight = 1e6;

/// The first 2, 4 or 8 are spread evenly over a block's phases.
constexpr std::array<std::array<int, 2>, 8> shifts{
    {{0, 0}, {3, 5}, {1, 2}, {6, 7}, {4, 4}, {7, 1}, {5, 6}, {2, 3}}};
/// Of BM3D's estimate in the expected differences.
constexpr float patch_share = 0.5F;
/// How far a first estimate lies from a random impulse, in the noise model's unit.
constexpr float least_impulse = 2.8F;
constexpr float least_noiseless_impulse = 1;

/// In the noise's greatest deviations. A lone photon in the dark lies far out.
constexpr double most_move = 5;
constexpr double most_move_of_counts = 20;

struct Effort {
  int predictions;
  /// Of BM3D's references.
  int lattices;
};

Effort effort_of(PatchEffort effort) {
  if (effort == PatchEffort::thorough) return {8, 4};
  return effort == PatchEffort::standard ? Effort{1, 1} : Effort{1, 0};
}

SolveOptions default_options() {
  return {.relative_gap = default_gap, .max_iterations = default_iterations};
}

/// The mean of some predictions; at rest, if it was stopped before the first.
Field mean_field(const Observation& seen, const NoiseModel& noise, Prediction wanted, int count,
                 const Progress& progress) {
  std::optional<Field> mean;
  for (int k = 0; k < count; ++k) {
    wanted.shift = {shifts.at(k)[0], shifts.at(k)[1]};
    std::optional<Field> field =
        predict_field(seen, noise, wanted, progress.part(1.0 * k / count, (k + 1.0) / count));
    if (!field) break;
    if (mean) {
      mean->merge(*field, 1.0F / (k + 1));
    } else {
      mean = std::move(field);
    }
    wanted.with_deviation = false;
  }
  return mean ? std::move(*mean) : Field::at_rest(seen.size(), seen.samples.size());
}

class LearnedTile final : public TileModel {
 public:
  LearnedTile(Observation seen, const NoiseModel& noise, Field field)
      : seen_(std::move(seen)), noise_(noise), field_(std::move(field)) {}

  SolvedPlane solve(std::size_t plane, const SolveOptions& options) const override {
    GaussianSolution solution = normprod::solve(field_.problem(plane), options);
    const cv::Mat1f moves(field_.size.height, field_.size.width, solution.values.data());
    const auto unit = static_cast<float>(noise_.unit);
    return {.value = plane_of(field_.size, [&](int y, int x) { return unit * moves(y, x); }),
            .summary = std::move(solution.summary)};
  }

  Restored finish(const std::vector<SolvedPlane>& solved) const override {
    Planes colours = moved(solved);
    tbb::parallel_for(std::size_t{0}, colours.size(),
                      [&](std::size_t c) { safeguard(seen_.samples[c], colours[c]); });
    if (!noise_.noiseless || field_.deviation.empty()) return {colours, field_.deviation};
    return {colours, plane_of(field_.size, [&](int y, int x) {
              const auto lacks = [&](const cv::Mat1f& colour) { return std::isnan(colour(y, x)); };
              return std::ranges::any_of(seen_.samples, lacks) ? field_.deviation(y, x) : 0;
            })};
  }

  /// The colours at the field's optimum.
  Planes estimate() const {
    std::vector<SolvedPlane> solved(seen_.samples.size());
    for (std::size_t c = 0; c < solved.size(); ++c) solved[c] = solve(c, default_options());
    return moved(solved);
  }

  void blend_in_patches(int lattices, const Progress& progress) {
    const Planes first = estimate();
    const Planes patches = patch_estimate(seen_, noise_, first, lattices, progress);
    if (progress.stopped()) return;
    field_.expect_also(to_opponent(planes_of(first.size(), [&](std::size_t c) -> cv::Mat1f {
      return (patches[c] - first[c]) * (patch_share / noise_.unit);
    })));
  }

 private:
  Planes moved(const std::vector<SolvedPlane>& solved) const {
    const Planes moves = from_opponent(planes_of(seen_.samples.size(), [&](std::size_t c) {
      return c < solved.size() ? solved[c].value : constant_plane(field_.size, 0);
    }));
    return planes_of(moves.size(), [&](std::size_t c) {
      return plane_of(field_.size, [&](int y, int x) {
        return noise_.range.clamp(seen_.filled[c](y, x) + moves[c](y, x));
      });
    });
  }

  /// Whatever the network predicted, no sample moves further than its noise explains, and local
  /// means stay.
  void safeguard(const cv::Mat1f& samples, cv::Mat1f& restored) const {
    const bool counts = noise_.found.kind == NoiseKind::poisson;
    const double deviation = std::sqrt(std::ranges::max(noise_.variance.y));
    const float reach =
        noise_.noiseless ? 0 : (counts ? most_move_of_counts : most_move) * deviation;
    restored = plane_of(field_.size, [&](int y, int x) {
      // In this order, a missing sample sets no limit.
      return std::min(std::max(restored(y, x), samples(y, x) - reach), samples(y, x) + reach);
    });
    if (!noise_.noiseless) keep_local_means(samples, noise_, restored);
  }

  Observation seen_;
  const NoiseModel& noise_;
  Field field_;
};

/// Makes gaps of the samples that a first estimate disowns.
Observation without_impulses(const Observation& seen, const NoiseModel& noise, int predictions,
                             const Progress& progress) {
  const Planes first =
      LearnedTile(seen, noise,
                  mean_field(seen, noise, {.expects_impulses = true}, predictions, progress))
          .estimate();
  const float least = noise.noiseless ? least_noiseless_impulse : least_impulse;
  return {planes_of(first.size(),
                    [&](std::size_t c) {
                      return plane_of(seen.size(), [&](int y, int x) {
                        const float sample = seen.samples[c](y, x);
                        const double variance = noise.variance(first[c](y, x));
                        return square<double>(sample - first[c](y, x)) < square(least) * variance
                                   ? sample
                                   : NAN;
                      });
                    }),
          seen.range};
}

class LearnedRestoration : public Restoration {
 public:
  LearnedRestoration(int colours, const NoiseModel& noise, const DenoiseOptions& options)
      : colours_(colours), noise_(noise), options_(options) {}

  Description describe() const override {
    return {noise_.found,
            {.smoothness = {Penalty::quadratic, options_.weight.value_or(1)}},
            default_options(),
            colours_};
  }

  Bytes bytes_for(cv::Size tile) const override {
    constexpr int margin = 2 * network_block;
    constexpr std::size_t network_planes = 26;
    const std::size_t plane = sizeof(float) * (tile.width + margin) * (tile.height + margin);
    const std::size_t field =
        (4 + 2 * Field::weights_of(colours_ - 1) + std::size_t{2} * colours_) * plane;
    const std::size_t with_patches =
        effort_of(options_.patches).lattices > 0 ? field + 10 * plane * colours_ : 0;
    return {field + 2 * plane * colours_,
            (network_planes + std::size_t{4} * colours_) * plane + with_patches};
  }

  std::unique_ptr<TileModel> build(const Planes& samples, const Progress& progress) const override {
    const Effort effort = effort_of(options_.patches);
    Observation seen = noise_.observe(samples);
    const double start = noise_.impulses.random > 0 ? 0.3 : 0;
    if (start > 0)
      seen = without_impulses(seen, noise_, effort.predictions, progress.part(0, start));

    const bool blends = effort.lattices > 0 && !noise_.noiseless && !noise_.found.correlated;
    const double end = blends ? 0.7 : 1;
    const Prediction wanted{
        .weight = static_cast<float>(std::min(options_.weight.value_or(1), most_weight)),
        .with_deviation = options_.deviation};
    const bool clean = noise_.noiseless && !seen.has_gaps;
    Field field =
        mean_field(seen, noise_, wanted, clean ? 0 : effort.predictions, progress.part(start, end));
    auto tile = std::make_unique<LearnedTile>(std::move(seen), noise_, std::move(field));
    if (blends) tile->blend_in_patches(effort.lattices, progress.part(end, 1));
    return tile;
  }

 private:
  int colours_;
  const NoiseModel& noise_;
  const DenoiseOptions& options_;
};

}  // namespace

std::unique_ptr<Restoration> learned_restoration(int colours, const NoiseModel& noise,
                                                 const DenoiseOptions& options) {
  return std::make_unique<LearnedRestoration>(colours, noise, options);
}

}  // namespace normprod::denoising
