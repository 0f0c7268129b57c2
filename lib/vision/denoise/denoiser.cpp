#include <normprod/vision/denoise.h>

#include <fmt/core.h>
#include <normprod/core/errors.h>
#include <normprod/core/require.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "denoise/fill.h"
#include "denoise/learned/field_network.h"
#include "denoise/restoration.h"

namespace normprod {
namespace {

using denoising::TileModel;

/// Past this, neither the network nor the MRF has any influence that shows.
constexpr int overlap = 40;
/// Larger tiles are no faster, and take longer to interrupt.
constexpr int largest_tile_side = 1400;

constexpr std::size_t noise_measuring_bytes = 40'000'000;

void validate(const cv::Mat& image, const DenoiseOptions& options) {
  const int depth = image.depth();
  require(!image.empty() && image.dims == 2, "the image is empty");
  require(image.channels() <= 4 && (depth == CV_8U || depth == CV_16U || depth == CV_32F),
          "the image must have 1 to 4 channels of 8 bits, 16 bits or floats");
  require(options.mask.empty() ||
              (options.mask.size() == image.size() && options.mask.type() == CV_8UC1),
          "the mask must have the image's size, and one channel of 8 bits");
  const int result_depth = options.result_depth.value_or(depth);
  require(result_depth == depth || result_depth == CV_16U || result_depth == CV_32F,
          "the result must have the image's depth, 16 bits or floats");
  const double sigma = options.sigma.value_or(0);
  require(sigma >= 0 && sigma <= 1e30, "sigma must be from 0 to 1e30");
  require(options.strength >= 0 && options.strength <= 100, "the strength must be from 0 to 100");
  require(options.weight.value_or(0) >= 0, "the weight must not be negative");
  require(sigma == 0 || options.noise != NoiseKind::impulse,
          "impulse noise has no sigma; for impulses on top of other noise, the kind is mixed");
}

std::unique_ptr<denoising::Restoration> choose_restoration(const cv::Mat& image,
                                                           const denoising::NoiseModel& noise,
                                                           const DenoiseOptions& options) {
  if (auto of_labels = denoising::label_restoration(image, noise, options)) return of_labels;
  const bool gaussian = options.penalty.value_or(Penalty::quadratic) == Penalty::quadratic &&
                        std::isinf(options.truncation.value_or(INFINITY));
  return gaussian && options.patches != PatchEffort::none
             ? denoising::learned_restoration(colour_count(image), noise, options)
             : denoising::level_restoration(colour_count(image), noise, options);
}

std::vector<std::string> warnings_on(const denoising::NoiseModel& noise) {
  if (!noise.measured) {
    return {
        "The image is under 8 pixels wide or high, which is too little to measure the noise, so "
        "none was removed. Give its level as sigma."};
  }
  if (noise.found.sigma > noise.range.span() && noise.range.span() > 0) {
    return {
        fmt::format("The noise's σ of {:g} exceeds the image's whole range, {:g} to {:g}. Give "
                    "sigma in the image's own units.",
                    noise.found.sigma, noise.range.low, noise.range.high)};
  }
  return {};
}

cv::Rect on_blocks(cv::Rect area) {
  const cv::Point first = area.tl();
  return {first - cv::Point(first.x % denoising::network_block, first.y % denoising::network_block),
          area.br()};
}

}  // namespace

struct Denoiser::State {
  State(cv::Mat given, const DenoiseOptions& wanted, const Progress& progress)
      : source(std::move(given)), options(wanted) {
    validate(source, options);
    if (bytes_to_finish() > options.max_memory) {
      throw NotEnoughMemory(bytes_to_finish(), options.max_memory);
    }
    image = denoising::grey_if_colourless(source);
    noise = denoising::measure_noise(image, options);
    restoration = choose_restoration(image, noise, options);
    description = restoration->describe();
    const bool keeps_values = description.model.kind == DenoiseModel::Kind::labels;
    if (!keeps_values) warnings = warnings_on(noise);

    const std::size_t needed = fixed_bytes() + tile_bytes({largest_tile_side, largest_tile_side});
    tiles = plan_tiles(image.size(),
                       {.overlap = {overlap, overlap},
                        .max_memory = std::min(options.max_memory, needed),
                        .fixed_bytes = fixed_bytes(),
                        .area_bytes = [this](cv::Size size) { return tile_bytes(size); }});
    for (Tile& tile : tiles) tile.area = on_blocks(tile.area);
    if (tiles.size() > 1 && !keeps_values) {
      overview = denoising::filled_overview(image, options.mask);
    }
    std::size_t with_every_model = needed;
    for (const Tile& tile : tiles)
      with_every_model += restoration->bytes_for(tile.area.size()).kept;
    const bool keeps_models = options.solved_repeatedly && with_every_model <= options.max_memory;
    if (tiles.size() > 1 && !keeps_models) return;

    const auto count = static_cast<double>(tiles.size());
    for (std::size_t k = 0; k < tiles.size() && (k == 0 || !progress.stopped()); ++k) {
      built.push_back(build(k, progress.part(k / count, (k + 1) / count)));
    }
    built_in_full = !progress.stopped();
  }

  /// The input, the output, the mask and the deviation, which counts even if it is not asked for:
  /// a further output must not move the tiles.
  std::size_t fixed_bytes() const {
    return noise_measuring_bytes + options.other_memory + options.mask.total() + result_bytes() +
           source.total() * (source.elemSize() + sizeof(float));
  }

  int result_depth() const { return options.result_depth.value_or(source.depth()); }
  std::size_t result_bytes() const {
    return source.total() * source.channels() * CV_ELEM_SIZE1(result_depth());
  }

  /// Once the tiles are freed, the encoded files take their place.
  std::size_t bytes_to_finish() const {
    return fixed_bytes() + options.memory_afterwards + result_bytes() +
           (options.deviation ? source.total() * sizeof(float) : 0);
  }

  std::size_t tile_bytes(cv::Size size) const {
    const auto [kept, working] =
        restoration->bytes_for(size + cv::Size(denoising::network_block, denoising::network_block));
    return kept + working;
  }

  std::shared_ptr<const TileModel> build(std::size_t tile, const Progress& progress) const {
    if (tile < built.size()) return built[tile];
    const denoising::Planes samples =
        denoising::read_samples(image, options.mask, tiles[tile].area);
    if (!overview.empty()) {
      denoising::anchor_holes(samples, tiles[tile].area, image.size(), overview);
    }
    return restoration->build(samples, progress);
  }

  cv::Mat source;
  /// What is worked on: the source, or its one grey channel.
  cv::Mat image;
  DenoiseOptions options;
  denoising::NoiseModel noise;
  std::vector<std::string> warnings;
  std::unique_ptr<denoising::Restoration> restoration;
  denoising::Restoration::Description description;
  std::vector<Tile> tiles;
  /// Only where there are several tiles.
  denoising::Planes overview;
  /// The models of the first tiles, where they are kept. The others are built for each solve.
  std::vector<std::shared_ptr<const TileModel>> built;
  bool built_in_full = true;
};

Denoiser::Denoiser(const cv::Mat& image, const DenoiseOptions& options, const Progress& progress)
    : state_(std::make_unique<State>(image, options, progress)) {}

Denoiser::~Denoiser() = default;

const Noise& Denoiser::noise() const { return state_->description.noise; }
const DenoiseModel& Denoiser::model() const { return state_->description.model; }
const std::vector<std::string>& Denoiser::warnings() const { return state_->warnings; }
SolveOptions Denoiser::default_options() const { return state_->description.default_options; }

DenoiseResult Denoiser::solve(const SolveOptions& options, const Progress& progress) const {
  const State& state = *state_;
  const int planes = state.description.planes;
  const int models = static_cast<int>(state.tiles.size()) * planes;
  DenoiseResult result{.whole = state.built_in_full};
  state.source.convertTo(result.image, state.result_depth());

  const Tile* tile = nullptr;
  std::shared_ptr<const TileModel> model;
  std::vector<denoising::SolvedPlane> solved;
  const auto finish_tile = [&] {
    TileModel::Restored restored = model->finish(solved);
    for (cv::Mat1f& colour : restored.colours) colour = colour(tile->core_in_area());
    denoising::write_samples(restored.colours, tile->core,
                             state.description.noise.kind == NoiseKind::poisson, result.image);
    if (state.options.deviation && !restored.deviation.empty()) {
      if (result.deviation.empty()) result.deviation = cv::Mat1f(state.image.size(), NAN);
      restored.deviation(tile->core_in_area()).copyTo(result.deviation(tile->core));
    }
    solved.clear();
    model.reset();
  };
  const JointSummary joint =
      solve_in_turn(models, options, progress, [&](int index, const SolveOptions& own) {
        if (index % planes == 0) {
          if (model) finish_tile();
          tile = &state.tiles[index / planes];
          model = state.build(index / planes,
                              progress.part(1.0 * index / models, (index + 0.8) / models));
          if (index / planes >= std::ssize(state.built)) result.whole &= !progress.stopped();
        }
        return solved.emplace_back(model->solve(index % planes, own)).summary;
      });
  finish_tile();

  result.whole &= joint.solved == joint.models;
  result.summary = joint.summary;
  // No cost is negative, which a hot or non-convex solve need not have noticed.
  result.summary.lower_bound = std::max(result.summary.lower_bound, 0.0);
  for (TracePoint& point : result.summary.trace) {
    point.lower_bound = std::max(point.lower_bound, 0.0);
  }
  result.scope =
      describe_scope(joint, planes == 1               ? "overlapping tile"
                            : state.tiles.size() == 1 ? "colour channel"
                                                      : "colour channel of each overlapping tile");
  return result;
}

}  // namespace normprod
