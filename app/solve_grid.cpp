#include "command.h"
#include "machine_memory.h"

#include <fmt/format.h>
#include <normprod/io/image.h>
#include <normprod/io/limits.h>
#include <normprod/io/npy.h>
#include <normprod/solver/grid_solver.h>
#include <normprod/vision/tiles.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

namespace normprod::app {
namespace {

std::string describe(const Shape& shape) {
  return shape.empty() ? "one number" : fmt::format("{}", fmt::join(shape, " × "));
}

/// A model of the file's shape, with no costs yet.
GridMrf empty_model(const Path& costs) {
  const Shape shape = read_npy_shape(costs);
  if (shape.size() != 3) {
    throw FileError(
        costs, fmt::format("the costs must be height × width × labels, not {}", describe(shape)));
  }
  if (shape[0] * shape[1] > limits::pixels || shape[2] > GridMrf::max_labels) {
    throw FileError(
        costs, fmt::format("{} is past the limits of {} megapixels and {} labels", describe(shape),
                           limits::pixels / 1'000'000, GridMrf::max_labels));
  }
  return {.width = static_cast<int>(shape[1]),
          .height = static_cast<int>(shape[0]),
          .labels = static_cast<int>(shape[2])};
}

Numbers read_edge_weights(const Path& path, const GridMrf& model) {
  const Shape wanted{2, static_cast<std::size_t>(model.height),
                     static_cast<std::size_t>(model.width)};
  if (const Shape shape = read_npy_shape(path); shape != wanted) {
    throw FileError(path,
                    fmt::format("the edge weights' size must be {} to match the costs, not {}",
                                describe(wanted), describe(shape)));
  }
  return read_npy(path).numbers;
}

/// As floats; a negative label is unknown, and becomes NaN.
cv::Mat read_true_labels(const Path& path, const GridMrf& model) {
  const cv::Mat image = read_image(path);
  if (image.channels() != 1 || image.size() != cv::Size(model.width, model.height)) {
    throw FileError(path, fmt::format("the truth's size must be {} × {} labels, in one channel",
                                      model.height, model.width));
  }
  cv::Mat_<float> labels = image;
  for (float& label : labels) {
    if (!(label >= 0 && label < GridMrf::max_labels)) label = NAN;
  }
  return labels;
}

std::vector<ErrorFigure> label_errors(const GridLabeling& labeling, const cv::Mat_<float>& truth) {
  double known = 0;
  double wrong = 0;
  double distance = 0;
  for (std::size_t pixel = 0; pixel < labeling.size(); ++pixel) {
    const double error = std::abs(labeling[pixel] - static_cast<double>(truth[0][pixel]));
    if (std::isnan(error)) continue;
    known += 1;
    wrong += error > 0.5 ? 1 : 0;
    distance += error;
  }
  return {{"wrong_labels", "wrong labels", 100 * wrong / known, "%"},
          {"mean_error", "mean error", distance / known}};
}

std::size_t bytes_of(const Numbers& numbers) {
  return std::visit([](const auto& buffer) { return std::span(buffer).size_bytes(); }, numbers);
}

class GridJob : public Job {
 public:
  explicit GridJob(const Settings& settings)
      : settings_(settings),
        costs_path_(settings.operands.front()),
        model_(empty_model(costs_path_)) {
    check_settings();
    check_memory(settings, costs_path_,
                 model_.pixels() * model_.labels + solver_bytes({}, {.widest = Precision::int16}));
    model_.smoothness = settings.smoothness({});
    if (const auto path = settings.path("edge-weights")) {
      model_.edge_weights = read_edge_weights(*path, model_);
    }
    if (const auto path = settings.path("truth")) truth_ = read_true_labels(*path, model_);
    model_.costs = read_npy(costs_path_).numbers;
  }

  double preparation_share() const override { return 0; }

  SolveOptions defaults() const override {
    constexpr double label_updates = 1e10;  // Some tens of seconds.
    const double iterations =
        label_updates / (static_cast<double>(model_.pixels()) * model_.labels);
    return {.residual = grid_residual,
            .max_iterations = static_cast<int>(std::clamp(iterations, 50.0, 100'000.0))};
  }

  /// Results melt where ε passes the price of one step between neighbours.
  std::vector<double> epsilon_ladder() const override {
    const std::size_t edges = count_of(model_.edge_weights);
    double sum = 0;
    for (std::size_t edge = 0; edge < edges; ++edge) {
      if (const double weight = number_at(model_.edge_weights, edge); weight > 0) sum += weight;
    }
    const double step = model_.smoothness.cost(1) * (edges > 0 ? sum / edges : 1);
    const double unit = std::isnormal(step) ? std::pow(10, std::round(std::log10(step))) : 1;
    return {0, unit / 10, unit * 3 / 10, unit, unit * 3, unit * 10};
  }

  Result solve(const SolveOptions& options, const Progress& progress) override {
    const GridOptions grid_options = options_that_fit(options);
    const auto solution = std::make_shared<GridSolution>();
    Report report;
    report.summary =
        solve_in_turn(1, options, progress, [&](int /*index*/, const SolveOptions& own) {
          return (*solution = solve_naming_files(own, grid_options)).summary;
        }).summary;
    report.model = fmt::format("The given grid of {} × {} pixels, with {} labels.", model_.width,
                               model_.height, model_.labels);
    report.settings = {{"smoothness", name(model_.smoothness.penalty)},
                       {"weight", model_.smoothness.weight},
                       {"truncation", model_.smoothness.truncation}};
    if (!truth_.empty()) report.errors = label_errors(solution->labeling, truth_);
    return {std::move(report), [=, this](OutputFiles& files) { write(*solution, files); },
            [=, this] { return pictures(*solution); }};
  }

 private:
  void check_settings() const {
    const auto output = settings_.path("output");
    if (output && extension_of(*output) != ".png") check_image_format(*output, CV_16U);
    if (const auto beliefs = settings_.path("beliefs")) {
      if (extension_of(*beliefs) != ".npy") throw UsageError("--beliefs must end in .npy");
      if (settings_.number("epsilon").value_or(0) == 0) {
        throw UsageError("--beliefs needs an --epsilon above 0");
      }
    }
  }

  std::size_t solver_bytes(const SolveOptions& options, const GridOptions& grid_options) const {
    return solve_memory_bytes(model_.width, model_.height, model_.labels, options, grid_options);
  }

  /// Wide lanes are only a reserve, so a model that is short of memory does without them.
  GridOptions options_that_fit(const SolveOptions& options) const {
    GridOptions grid_options{.beliefs = settings_.has("beliefs"),
                             .margin = settings_.wants_pictures};
    const auto needed = [&] {
      return bytes_of(model_.costs) + bytes_of(model_.edge_weights) +
             solver_bytes(options, grid_options);
    };
    if (needed() > memory_allowed(settings_)) grid_options.widest = Precision::float32;
    if (needed() > memory_allowed(settings_) && options.epsilon == 0)
      grid_options.widest = Precision::int16;
    check_memory(settings_, costs_path_, needed());
    return grid_options;
  }

  GridSolution solve_naming_files(const SolveOptions& options,
                                  const GridOptions& grid_options) const {
    if (options.entropy == Entropy::convex_bethe) {
      throw UsageError("--entropy convex-bethe is for UAI models; use trw, bethe or uniform");
    }
    try {
      return normprod::solve(model_, options, grid_options);
    } catch (const std::invalid_argument& error) {
      const bool about_edges = std::string_view(error.what()).starts_with("the edge weight");
      throw FileError(about_edges ? settings_.path("edge-weights").value_or("") : costs_path_,
                      error.what());
    }
  }

  template <class T>
  cv::Mat as_image(const Buffer<T>& values) const {
    return cv::Mat(model_.height, model_.width, cv::DataType<T>::type,
                   const_cast<T*>(values.data()))
        .clone();
  }

  Picture label_picture(std::string title, cv::Mat labels) const {
    const bool ordered = model_.smoothness.penalty != Penalty::potts;
    return {std::move(title), std::move(labels), ordered ? Look::quantity : Look::classes};
  }

  void write(const GridSolution& solution, OutputFiles& files) const {
    const auto height = static_cast<std::size_t>(model_.height);
    const auto width = static_cast<std::size_t>(model_.width);
    if (const auto path = settings_.path("beliefs")) {
      write_npy(files, *path, {height, width, static_cast<std::size_t>(model_.labels)},
                solution.beliefs);
    }
    const auto path = settings_.path("output");
    if (!path) return;
    if (extension_of(*path) == ".npy") {
      write_npy(files, *path, {height, width}, solution.labeling);
    } else if (extension_of(*path) == ".png") {
      write_image(files, *path, with_legend(label_picture("Label", as_image(solution.labeling))));
    } else {
      write_image(files, *path, cv::Mat_<std::uint16_t>(as_image(solution.labeling)));
    }
  }

  Pictures pictures(const GridSolution& solution) const {
    // The margin is defined at every ε, 0 included. One step between neighbours is its measure.
    const double step = epsilon_ladder()[3];
    cv::Mat doubt;
    cv::exp(as_image(solution.margin) / -step, doubt);
    return {.result = label_picture("Label", as_image(solution.labeling)),
            .uncertainty = {"Uncertainty", doubt, Look::quantity},
            .truth = truth_,
            .tolerance = 0.5};
  }

  Settings settings_;
  Path costs_path_;
  GridMrf model_;
  cv::Mat truth_;
};

}  // namespace

Command solve_grid_command() {
  return {
      .description =
          "COSTS.npy is a cost volume of height x width x labels, on a grid whose neighbours pay "
          "for differing labels (by default: linear, weight 1, no truncation). An infinite cost "
          "forbids its label. The labels go to .npy or .tif, or to .png as a coloured map.",
      .options = smoothness_options() +
                 Options{{"edge-weights", takes::InputFile{}, "FILE",
                          "An .npy of 2 x height x width: a factor for each edge to the right, "
                          "then for each edge down."},
                         {"beliefs", takes::OutputFile{}, "FILE",
                          "With --epsilon above 0: each pixel's probabilities, as an .npy shaped "
                          "like the costs."}},
      .examples =
          {{"The best labels for your own costs",
            "solve costs.npy --weight 20 --truncation 2 -o labels.npy"},
           {"Each label's probability",
            "solve costs.npy --weight 20 --truncation 2 --epsilon 5 --beliefs beliefs.npy"}},
      .open = [](const Settings& settings) -> std::unique_ptr<Job> {
        return std::make_unique<GridJob>(settings);
      }};
}

}  // namespace normprod::app
