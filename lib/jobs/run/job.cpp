#include <normprod/jobs/job.h>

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
  report.entropy = options.entropy.value_or(report.entropy);
  report.command = settings.vocabulary().job;
  record_settings(report, settings, options);
  return report;
}

}  // namespace normprod::jobs
