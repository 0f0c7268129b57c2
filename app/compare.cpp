#include "compare.h"

#include "command_line.h"
#include "run.h"

#include <fmt/core.h>
#include <normprod/io/image.h>
#include <normprod/render/page.h>
#include <normprod/render/sheet.h>

namespace normprod::app {
namespace {

void check_outputs(const Command& command, const Settings& settings) {
  const auto output = settings.path("output");
  if (output && extension_of(*output) != ".html" && extension_of(*output) != ".png") {
    throw UsageError("the output of compare must be an .html page or a .png sheet");
  }
  const auto is_graph = [](const Path& input) { return extension_of(input) != ".npy"; };
  if (output && extension_of(*output) == ".png" && command.name == "solve" &&
      std::ranges::any_of(settings.operands, is_graph)) {
    throw UsageError("only a cost volume has a picture for a sheet; write an .html page");
  }
  for (const Option& option : command.options) {
    if (!option.is<takes::OutputFile>() || !settings.has(option.name)) continue;
    throw UsageError(
        fmt::format("compare writes no --{}; run {} alone for it", option.name, command.name));
  }
  check_files(command, settings);
}

/// What the runs have in common.
Settings shared_settings(Settings settings) {
  settings.wants_pictures = settings.has("output") || !reports_named(settings, ".html").empty();
  for (const char* name : {"epsilon", "entropy", "output", "report", "quiet"}) settings.erase(name);
  return settings;
}

/// Each entropy in turn, with every ε.
std::vector<Settings> settings_of_runs(const Settings& settings, const Job& job) {
  std::vector<std::string> epsilons = settings.all("epsilon");
  if (!settings.from_user("epsilon")) {
    epsilons.clear();
    for (const double epsilon : job.epsilon_ladder())
      epsilons.push_back(fmt::format("{:g}", epsilon));
  }
  std::vector<std::string> entropies = settings.all("entropy");
  if (entropies.empty()) entropies.emplace_back();
  // A default limit suits the default ε. Every run gets one that lets any ε settle.
  constexpr int fair_iterations = 20;
  Settings shared = shared_settings(settings);
  if (!settings.from_user("max-iterations") &&
      solve_options(job.defaults(), shared).max_iterations.value_or(fair_iterations) <
          fair_iterations) {
    shared.set("max-iterations", {std::to_string(fair_iterations)});
  }
  std::vector<Settings> runs;
  for (const std::string& entropy : entropies) {
    for (const std::string& epsilon : epsilons) {
      Settings& run = runs.emplace_back(shared);
      run.set("epsilon", {epsilon});
      if (!entropy.empty()) run.set("entropy", {entropy});
    }
  }
  return runs;
}

struct Comparison {
  std::vector<Report> runs;
  std::vector<Pictures> pictures;
  Report::Seconds seconds;

  /// Keeps only the report and the pictures, so that one solution is in memory at a time.
  void add_run(const Command& command, Job& job, Settings settings, const Progress& progress) {
    const Stopwatch compute;
    Result result = solve_prepared(command, job, settings, progress);
    result.report.seconds = {compute.seconds(), compute.seconds()};
    if (settings.wants_pictures && result.pictures) pictures.push_back(result.pictures());
    settings.set("output", {result.pictures ? "result.tif" : "result.txt"});
    result.report.command_line = command_line_of(command, settings);
    runs.push_back(std::move(result.report));
  }
};

void write_page_or_sheet(const Comparison& comparison, const Settings& settings,
                         OutputFiles& files) {
  std::vector<Path> pages = reports_named(settings, ".html");
  if (const auto output = settings.path("output"); output && extension_of(*output) == ".html") {
    pages.push_back(*output);
  } else if (output) {
    write_image(files, *output, contact_sheet(comparison.runs, comparison.pictures));
  }
  for (const Path& path : pages) files.add(path, html_page(comparison.runs, comparison.pictures));
}

}  // namespace

const Command& compare_description() {
  static const Command description{
      .name = "compare",
      .operands = {"COMMAND", "INPUT..."},
      .summary = "One model at several temperatures, side by side",
      .description =
          "Builds the model of stereo, denoise or solve once, and solves it for each setting. It "
          "takes that command's options too, apart from its further output files.",
      .options = {{"output", takes::OutputFile{}, "FILE",
                   "An .html page that works offline, or a .png contact sheet."},
                  {"epsilon", takes::Text{}, "LIST",
                   "Temperatures, such as 0,0.1,1,10. By default, a ladder that suits the model."},
                  {"entropy", takes::Text{}, "LIST", "Entropies, such as trw,bethe."}},
      .examples = {{"See what the temperature does to a disparity map",
                    "compare stereo left.png right.png --epsilon 0,0.1,1,10 -o page.html"},
                   {"A sheet for a paper", "compare denoise noisy.png -o sheet.png"}}};
  return description;
}

std::vector<Report> compare(const Command& command, const Settings& settings, ProgressBar& bar) {
  const Stopwatch total;
  check_outputs(command, settings);
  const Settings shared = shared_settings(settings);
  const std::unique_ptr<Job> job = command.open(shared);

  const Stopwatch compute;
  const double preparation = job->preparation_share() / 4;
  job->prepare(bar.progress().part(0, preparation));
  const Progress solving = bar.progress().part(preparation, 1);
  const std::vector<Settings> runs = settings_of_runs(settings, *job);
  Comparison comparison;
  for (std::size_t k = 0; k < runs.size() && (k == 0 || !solving.stopped()); ++k) {
    bar.set_title(fmt::format("ε = {}", runs[k].text("epsilon").value_or("")));
    comparison.add_run(command, *job, runs[k],
                       solving.part(1.0 * k / runs.size(), (k + 1.0) / runs.size()));
  }
  comparison.seconds.compute = compute.seconds();

  OutputFiles files;
  write_page_or_sheet(comparison, settings, files);
  comparison.seconds.total = total.seconds();
  for (const Path& path : reports_named(settings, ".json")) {
    files.add(path, json_comparison(comparison.runs, comparison.seconds));
  }
  files.commit();
  return std::move(comparison.runs);
}

}  // namespace normprod::app
