#include "cli/progress_bar.h"
#include "commands/image_files.h"

#include <normprod/core/require.h>
#include <normprod/io/image_file.h>
#include <normprod/jobs/solve.h>

namespace normprod::app {
namespace {

NpyArray read_array(const Request& request, const std::string& option) {
  const std::optional<Path> path = request.path(option);
  return path ? read_npy(*path) : NpyArray{};
}

std::optional<Shape> read_shape(const Request& request, const std::string& option) {
  const std::optional<Path> path = request.path(option);
  return path ? std::optional(read_npy_shape(*path)) : std::nullopt;
}

/// From an array, an image, or a stack of them.
NpyArray read_truth(const Request& request) {
  const std::optional<Path> path = request.path("truth");
  if (!path || extension_of(*path) == ".npy") return read_array(request, "truth");
  const std::vector<cv::Mat> planes = read_image_file(*path).planes();
  Buffer<float> labels;
  for (const cv::Mat& plane : planes) {
    if (plane.channels() != 1 || plane.size() != planes.front().size())
      throw FileError(*path, "the truth's size must be that of the labels, in one channel");
    const cv::Mat1f numbers = plane;
    labels.insert(labels.end(), numbers.begin(), numbers.end());
  }
  const cv::Size_<std::size_t> size = planes.front().size();
  return {planes.size() > 1 ? Shape{planes.size(), size.height, size.width}
                            : Shape{size.height, size.width},
          std::move(labels)};
}

/// A page for each slice. `axes` are the costs' leading ones.
ImageFile stack_of(const Shape& axes, std::span<const std::int32_t> labels) {
  const cv::Size size(static_cast<int>(axes.back()), static_cast<int>(axes[axes.size() - 2]));
  ImageFile stack;
  for (std::size_t first = 0; first < labels.size(); first += size.area()) {
    cv::Mat1w plane(size);
    std::copy_n(&labels[first], size.area(), plane[0]);
    stack.pages.push_back({.planes = {plane}});
  }
  return stack;
}

void check_label_format(const Request& request, const Shape& axes) {
  const std::optional<Path> path = request.path("output");
  if (!path || extension_of(*path) == ".npy") return;
  require<UsageError>(axes.size() > 1, "the labels of an edge list go to an .npy");
  check_map_format(request, "output", CV_16U);
  if (axes.size() == 3 && axes.front() > 1 && !shows_map(*path))
    check_image_file(*path, stack_of({1, 1}, std::array{0, 0}));
}

void write_labels(const PairwiseJob& job, const Path& path, const Shape& axes, OutputFiles& files) {
  const Buffer<std::int32_t>& labels = job.solution().labeling;
  if (extension_of(path) == ".npy") return write_npy(files, path, axes, labels);
  if (shows_map(path)) return write_map(files, path, job.labels());
  files.add(path, encode_image_file(path, stack_of(axes, labels)));
}

OpenJob open_pairwise(const Request& request) {
  const Shape shape = read_npy_shape(request.operands.front());
  PairwiseJob::check_ahead({shape, read_shape(request, "edge-weights"),
                            read_shape(request, "edges"), read_shape(request, "label-costs")},
                           request.settings);
  const Shape axes(shape.begin(), shape.end() - 1);
  check_label_format(request, axes);
  require<UsageError>(extension_of(request.path("beliefs").value_or("a.npy")) == ".npy",
                      "--beliefs must end in .npy");
  // The job only views them, so `write` keeps them.
  const auto arrays = std::make_shared<PairwiseArrays<NpyArray>>(PairwiseArrays<NpyArray>{
      read_npy(request.operands.front()), read_array(request, "edge-weights"),
      read_array(request, "edges"), read_array(request, "label-costs"), read_truth(request)});
  const auto view = [](const NpyArray& array) { return ArrayView{array.shape, array.numbers}; };
  auto job = std::make_unique<PairwiseJob>(
      PairwiseInputs{view(arrays->costs), view(arrays->edge_weights), view(arrays->edges),
                     view(arrays->label_costs), view(arrays->truth)},
      request.settings);
  const auto write = [&solved = *job, request, arrays, axes](OutputFiles& files) {
    if (const auto path = request.path("beliefs"))
      write_npy(files, *path, arrays->costs.shape, solved.solution().beliefs);
    if (const auto path = request.path("output")) write_labels(solved, *path, axes, files);
  };
  return {std::move(job), write};
}

OpenJob open_graph(const Request& request) {
  const Progress until_ctrl_c([](double /*share*/) { return !interrupted(); });
  FactorGraph model = read_uai_model(TextFile(request.operands.front()), until_ctrl_c);
  auto job = std::make_unique<GraphJob>(with_files_named(std::move(model), request.settings),
                                        request.settings);
  const auto write = [&graph = *job, path = request.path("output")](OutputFiles& files) {
    if (path) files.add(*path, uai_answer_text(graph.answer()));
  };
  return {std::move(job), write};
}

OpenJob open(const Request& request) {
  return is_graph(request) ? open_graph(request) : open_pairwise(request);
}

}  // namespace

bool is_graph(const Request& request) {
  return request.command->name == "solve" && !request.operands.empty() &&
         extension_of(request.operands.front()) != ".npy";
}

Command solve_command() {
  return {
      .name = "solve",
      .operands = {"MODEL"},
      .summary = "Your own model: a cost volume, or a factor graph in UAI format",
      .description =
          "COSTS.npy is a cost volume: height x width x labels for an image, depth x height x "
          "width x labels for a volume, or with --edges nodes x labels for any graph. Neighbours "
          "pay for differing labels (by default: linear, weight 1, no truncation). An infinite "
          "cost forbids its label. The labels go to .npy or .tif, or to .png as a coloured map. "
          "Any other MODEL is a MARKOV or BAYES network in the UAI competition's format. Its "
          "answer is text in that format too, under any name, and so is --truth.",
      .options = cost_volume_options() + factor_graph_options(),
      .examples = {{"The best labels for your own costs",
                    "solve costs.npy --weight 20 --truncation 2 -o labels.npy"},
                   {"Each label's probability",
                    "solve costs.npy --weight 20 --truncation 2 --epsilon 5 --beliefs beliefs.npy"},
                   {"A volume, with your own cost for each pair of labels",
                    "solve scan-costs.npy --label-costs tissues.npy -o labels.tif"},
                   {"The most probable labeling of a UAI model, and a tight bound",
                    "solve model.uai --evidence model.uai.evid --tighten -o answer.txt"},
                   {"Its marginals", "solve model.uai --task mar -o marginals.txt"}},
      .open = open};
}

}  // namespace normprod::app
