#include "cli/progress_bar.h"
#include "commands/image_files.h"

#include <normprod/core/require.h>
#include <normprod/jobs/solve.h>

namespace normprod::app {
namespace {

void write_grid(const GridJob& job, const Request& request, const Shape& shape,
                OutputFiles& files) {
  if (const auto path = request.path("beliefs"))
    write_npy(files, *path, shape, job.solution().beliefs);
  const auto path = request.path("output");
  if (!path) return;
  if (extension_of(*path) == ".npy") {
    return write_npy(files, *path, {shape[0], shape[1]}, job.solution().labeling);
  }
  Picture labels = job.labels();
  labels.values.convertTo(labels.values, CV_16U);
  write_map(files, *path, labels);
}

OpenJob open_grid(const Request& request) {
  const Path& costs = request.operands.front();
  const std::optional<Path> weights = request.path("edge-weights");
  GridJob::check_ahead(read_npy_shape(costs),
                       weights ? std::optional(read_npy_shape(*weights)) : std::nullopt,
                       request.settings);
  check_map_format(request, "output", CV_16U);
  require<UsageError>(extension_of(request.path("beliefs").value_or("a.npy")) == ".npy",
                      "--beliefs must end in .npy");
  // The job only views them, so `write` keeps them.
  const auto arrays = std::make_shared<std::pair<NpyArray, NpyArray>>(
      read_npy(costs), weights ? read_npy(*weights) : NpyArray{});
  auto job = std::make_unique<GridJob>(GridInputs{{arrays->first.shape, arrays->first.numbers},
                                                  {arrays->second.shape, arrays->second.numbers},
                                                  read_if_given(request, "truth")},
                                       request.settings);
  const auto write = [&grid = *job, request, arrays](OutputFiles& files) {
    write_grid(grid, request, arrays->first.shape, files);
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
  return is_graph(request) ? open_graph(request) : open_grid(request);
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
          "COSTS.npy is a cost volume of height x width x labels, on a grid whose neighbours pay "
          "for differing labels (by default: linear, weight 1, no truncation). An infinite cost "
          "forbids its label. The labels go to .npy or .tif, or to .png as a coloured map. "
          "Any other MODEL is a MARKOV or BAYES network in the UAI competition's format. Its "
          "answer is text in that format too, under any name, and so is --truth.",
      .options = cost_volume_options() + factor_graph_options(),
      .examples = {{"The best labels for your own costs",
                    "solve costs.npy --weight 20 --truncation 2 -o labels.npy"},
                   {"Each label's probability",
                    "solve costs.npy --weight 20 --truncation 2 --epsilon 5 --beliefs beliefs.npy"},
                   {"The most probable labeling of a UAI model, and a tight bound",
                    "solve model.uai --evidence model.uai.evid --tighten -o answer.txt"},
                   {"Its marginals", "solve model.uai --task mar -o marginals.txt"}},
      .open = open};
}

}  // namespace normprod::app
