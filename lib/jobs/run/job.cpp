#include <normprod/jobs/job.h>

#include <fmt/core.h>
#include <normprod/jobs/config.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace normprod::jobs {
namespace {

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
void record_settings(Report& report, const Settings& settings, const SolveOptions& options) {
  auto& record = report.settings;
  record.insert({{"epsilon", options.epsilon},
                 {"entropy", std::string(name(report.entropy))},
                 {"gap", options.relative_gap},
                 {"residual", options.residual},
                 {"threads", std::int64_t{tbb::this_task_arena::max_concurrency()}}});
  if (options.max_iterations)
    record.emplace("max_iterations", std::int64_t{*options.max_iterations});
  for (const Option& option : settings.vocabulary().options) {
    if (!settings.has(option.name) || option.name == "max-iterations") continue;
    std::string key = option.name;
    std::ranges::replace(key, '-', '_');
    record.emplace(key, value_of(option, settings));
  }
}

void warn_of_gap(Report& report, const SolveOptions& options, const Settings& settings) {
  constexpr double wide_gap = 0.01;
  const Summary& summary = report.summary;
  if (options.free_energy_gap && !summary.free_energy && summary.stop_reason != StopReason::gap) {
    report.warnings.push_back(fmt::format(
        "This entropy is not convex, so its beliefs have no gap to stop on. With {} trw they have.",
        settings.spell("entropy")));
  }
  const double gap =
      summary.free_energy_gap().value_or(options.epsilon > 0 ? 0 : summary.relative_gap());
  const bool gave_up = summary.stop_reason == StopReason::stalled ||
                       (summary.stop_reason == StopReason::converged && options.epsilon == 0);
  if (gave_up && gap > std::max(wide_gap, options.relative_gap)) {
    report.warnings.push_back(
        fmt::format("The solver stopped improving at a gap of {:.3g}%, so this answer may be that "
                    "far from the best, or the bound that loose.",
                    100 * gap));
  }
}

}  // namespace

Job::Job(Settings settings) : settings_(std::move(settings)) { apply_preset(settings_); }

Report Job::run(const Progress& progress) {
  const Stopwatch compute;
  prepare(progress.part(0, preparation_share()));
  Report report = solve_with(settings_, progress.part(preparation_share(), 1));
  report.seconds = {compute.seconds(), compute.seconds()};
  return report;
}

SolveOptions Job::solve_options(const Settings& settings) const {
  SolveOptions options = defaults(settings.number("epsilon"));
  options.epsilon = settings.number("epsilon").value_or(options.epsilon);
  if (settings.has("entropy")) options.entropy = settings.choice<Entropy>("entropy");
  options.relative_gap = settings.number("gap").value_or(options.relative_gap);
  options.residual = settings.number("residual").value_or(options.residual);
  options.full_trace = settings.wants_pictures;
  if (settings.has("time-limit")) options.time_limit = settings.number("time-limit");
  if (settings.has("max-iterations")) options.max_iterations = settings.integer("max-iterations");

  if (settings.has("gap")) options.acceptable_gap = 0;
  if (settings.from_user("gap") && options.epsilon > 0) {
    options.free_energy_gap = options.relative_gap;
    if (!settings.from_user("residual") && options.entropy != Entropy::bethe) options.residual = 0;
  }
  if ((settings.from_user("gap") || settings.from_user("residual")) &&
      !settings.from_user("max-iterations")) {
    options.max_iterations.reset();
  }
  return options;
}

Report Job::solve_with(const Settings& settings, const Progress& progress) {
  const SolveOptions options = solve_options(settings);
  Report report = solve(options, progress);
  // The preparation may have been cut short even if the solver then met its goal.
  if (progress.stopped()) report.summary.stop_reason = StopReason::interrupted;
  if (report.summary.stop_reason == StopReason::interrupted) {
    report.warnings.emplace_back("The run was interrupted; this is the best result so far.");
  }
  warn_of_gap(report, options, settings);
  report.entropy = options.entropy.value_or(report.entropy);
  report.command = settings.vocabulary().job;
  record_settings(report, settings, options);
  return report;
}

}  // namespace normprod::jobs
