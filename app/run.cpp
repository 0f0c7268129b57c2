#include "run.h"

#include "command_line.h"

#include <fmt/format.h>
#include <normprod/io/text_file.h>
#include <normprod/render/page.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace normprod::app {
namespace {

template <class Kind>
std::vector<Path> files_named(const Command& command, const Settings& settings) {
  std::vector<Path> paths;
  for (const Option& option : command.all_options()) {
    if (!option.is<Kind>()) continue;
    for (const std::string& word : settings.all(option.name)) paths.emplace_back(word);
  }
  return paths;
}

Value value_of(const Option& option, const Settings& settings) {
  const std::string& name = option.name;
  if (option.repeats) return settings.all(name);
  if (option.is<takes::Nothing>()) return settings.flag(name);
  if (option.is<takes::Number>()) return settings.number(name).value_or(0);
  if (option.is<takes::Integer>()) return std::int64_t{settings.integer(name).value_or(0)};
  if (option.is<takes::ByteSize>())
    return static_cast<std::int64_t>(settings.bytes(name).value_or(0));
  return settings.text(name).value_or("");
}

/// What the job recorded itself stays.
void record_settings(Report& report, const Command& command, const Settings& settings,
                     const SolveOptions& options) {
  auto& record = report.settings;
  record.insert({{"epsilon", options.epsilon},
                 {"entropy", std::string(name(report.entropy))},
                 {"gap", options.relative_gap},
                 {"residual", options.residual},
                 {"threads", std::int64_t{tbb::this_task_arena::max_concurrency()}}});
  if (options.max_iterations)
    record.emplace("max_iterations", std::int64_t{*options.max_iterations});
  for (const Option& option : command.all_options()) {
    if (!settings.has(option.name) || option.name == "max-iterations") continue;
    std::string key = option.name;
    std::ranges::replace(key, '-', '_');
    record.emplace(key, value_of(option, settings));
  }
}

}  // namespace

void check_files(const Command& command, const Settings& settings) {
  if (settings.operands.size() != command.operands.size()) {
    throw UsageError(fmt::format("{} takes {}, but got {} file{}", command.name,
                                 fmt::join(command.operands, " and "), settings.operands.size(),
                                 settings.operands.size() == 1 ? "" : "s"));
  }
  for (const std::string& report : settings.all("report")) {
    if (extension_of(report) == ".json" || extension_of(report) == ".html") continue;
    throw UsageError(
        fmt::format("--report is {}, but must end in .json or .html", in_quotes(report)));
  }
  std::vector<Path> inputs = files_named<takes::InputFile>(command, settings);
  inputs.insert(inputs.end(), settings.operands.begin(), settings.operands.end());
  const std::vector<Path> outputs = files_named<takes::OutputFile>(command, settings);
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    const auto is_same = [&](const Path& other) { return same_file(*output, other); };
    const auto refuse = [&](std::string_view cause) {
      throw UsageError(fmt::format("{}: {}; choose another name", output->string(), cause));
    };
    if (std::ranges::any_of(inputs, is_same)) refuse("this output is also an input");
    if (std::any_of(outputs.begin(), output, is_same)) refuse("two outputs would go there");
    check_writable(*output);
  }
}

std::vector<Path> reports_named(const Settings& settings, std::string_view extension) {
  std::vector<Path> paths;
  for (const std::string& report : settings.all("report")) {
    if (extension_of(report) == extension) paths.emplace_back(report);
  }
  return paths;
}

SolveOptions solve_options(SolveOptions options, const Settings& settings) {
  options.epsilon = settings.number("epsilon").value_or(options.epsilon);
  for (const Entropy entropy :
       {Entropy::trw, Entropy::bethe, Entropy::uniform, Entropy::convex_bethe}) {
    if (settings.text("entropy") == name(entropy)) options.entropy = entropy;
  }
  options.relative_gap = settings.number("gap").value_or(options.relative_gap);
  options.residual = settings.number("residual").value_or(options.residual);
  options.full_trace = settings.wants_pictures;
  if (settings.has("time-limit")) options.time_limit = settings.number("time-limit");
  if (settings.has("max-iterations")) options.max_iterations = settings.integer("max-iterations");

  if ((settings.from_user("gap") || settings.from_user("residual")) &&
      !settings.from_user("max-iterations")) {
    options.max_iterations.reset();
  }
  return options;
}

Result solve_prepared(const Command& command, Job& job, const Settings& settings,
                      const Progress& progress) {
  const SolveOptions options = solve_options(job.defaults(), settings);
  Result result = job.solve(options, progress);
  Report& report = result.report;
  // The preparation may have been cut short even if the solver then met its goal.
  if (progress.stopped()) report.summary.stop_reason = StopReason::interrupted;
  if (report.summary.stop_reason == StopReason::interrupted) {
    report.warnings.emplace_back("The run was interrupted; this is the best result so far.");
  }
  report.entropy = options.entropy.value_or(report.entropy);
  report.command = command.name;
  report.inputs.assign(settings.operands.begin(), settings.operands.end());
  report.command_line = command_line_of(command, settings);
  record_settings(report, command, settings, options);
  return result;
}

Report run_job(const Command& command, const Settings& settings, const Progress& progress) {
  const Stopwatch total;
  check_files(command, settings);
  const std::vector<Path> pages = reports_named(settings, ".html");
  Settings own = settings;
  own.wants_pictures = !pages.empty();
  const std::unique_ptr<Job> job = command.open(own);

  const Stopwatch compute;
  job->prepare(progress.part(0, job->preparation_share()));
  Result result = solve_prepared(command, *job, own, progress.part(job->preparation_share(), 1));
  Report& report = result.report;
  report.seconds.compute = compute.seconds();

  OutputFiles files;
  result.write(files);
  std::vector<Pictures> pictures;
  if (own.wants_pictures && result.pictures) pictures.push_back(result.pictures());
  for (const Path& path : pages) files.add(path, html_page({&report, 1}, pictures));
  report.seconds.total = total.seconds();
  for (const Path& path : reports_named(settings, ".json")) files.add(path, json_report(report));
  files.commit();
  return std::move(report);
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    fmt::print(stderr, "normprod: warning: {}\n", warning);
}

}  // namespace normprod::app
