#include "batch.h"
#include "command_line.h"
#include "compare.h"
#include "help.h"
#include "progress_bar.h"
#include "run.h"

#include <fmt/core.h>
#include <normprod/solver/grid_solver.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <csignal>
#include <opencv2/core.hpp>

namespace normprod::app {
namespace {

enum ExitStatus { success = 0, failure = 1, wrong_usage = 2 };

void print_summary(const Command& command, const Settings& settings, const std::string& summary) {
  if (settings.flag("quiet")) return;
  const bool wrote = std::ranges::any_of(command.all_options(), [&](const Option& option) {
    return option.is<takes::OutputFile>() && settings.has(option.name);
  });
  fmt::print("{}{}", summary, wrote ? "" : "Nothing was saved; -o FILE saves the result.\n");
  if (std::fflush(stdout) != 0) throw FileError("standard output", "cannot write the summary");
}

ExitStatus run_once(const Command& command, const Settings& settings) {
  ProgressBar bar(command.name, !settings.flag("quiet"));
  const Report report = run_job(command, settings, bar.progress());
  bar.clear();
  print_warnings(report.warnings);
  print_summary(command, settings, text_summary(report));
  return success;
}

ExitStatus run_comparison(const Command& command, const Settings& settings) {
  ProgressBar bar(command.name, !settings.flag("quiet"));
  const std::vector<Report> runs = compare(command, settings, bar);
  bar.clear();
  print_warnings(warnings_of(runs));
  print_summary(command, settings, text_table(runs));
  return success;
}

ExitStatus run(const Invocation& invocation) {
  if (is_batch(*invocation.command, invocation.settings)) {
    if (invocation.compare) throw UsageError("compare takes no folder, --list or --shard");
    return run_batch(*invocation.command, invocation.settings) ? success : failure;
  }
  if (invocation.compare) return run_comparison(*invocation.command, invocation.settings);
  return run_once(*invocation.command, invocation.settings);
}

ExitStatus answer(const Invocation& invocation) {
  if (invocation.action == Invocation::Action::version) {
    fmt::print("normprod {} ({})\n", NORMPROD_VERSION, instruction_set());
    return success;
  }
  if (invocation.action == Invocation::Action::help) {
    const Command* topic = invocation.compare ? &compare_description() : invocation.command;
    fmt::print("{}", topic != nullptr ? command_help(*topic) : program_help());
    return success;
  }
  catch_interrupt();
  std::signal(SIGXFSZ, SIG_IGN);  // A file past `ulimit -f` is then a failed write like any other.
  const int threads =
      invocation.settings.integer("threads").value_or(tbb::info::default_concurrency());
  // The arena is ours; the limit also reaches the one that OpenCV keeps.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute([&] { return run(invocation); });
}

ExitStatus complain(ExitStatus status, const char* message) {
  std::fprintf(stderr, "normprod: %s\n", message);
  if (status == wrong_usage) std::fputs("See 'normprod --help'.\n", stderr);
  return status;
}

}  // namespace
}  // namespace normprod::app

int main(int count, char** words) {
  using namespace normprod::app;
  constexpr auto out_of_memory = "out of memory; try a smaller input, or a lower --max-memory";
  try {
    return answer(parse_command_line({words + 1, words + count}));
  } catch (const UsageError& error) {
    return complain(wrong_usage, error.what());
  } catch (const std::bad_alloc&) {
    return complain(failure, out_of_memory);
  } catch (const cv::Exception& error) {
    return complain(failure, error.code == cv::Error::StsNoMem ? out_of_memory : error.what());
  } catch (const std::exception& error) {
    return complain(failure, error.what());
  }
}
