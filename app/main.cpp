#include "batch/batch.h"
#include "cli/command_line.h"
#include "cli/help.h"
#include "cli/progress_bar.h"
#include "commands/compare.h"
#include "commands/run.h"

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

void print_summary(const Request& request, const std::string& summary) {
  if (request.settings.flag("quiet")) return;
  const bool wrote = std::ranges::any_of(request.options(), [&](const Option& option) {
    return option.is<takes::Output>() && request.settings.has(option.name);
  });
  fmt::print("{}{}", summary, wrote ? "" : "Nothing was saved; -o FILE saves the result.\n");
  if (std::fflush(stdout) != 0) throw FileError("standard output", "cannot write the summary");
}

ExitStatus run(const Request& request) {
  const bool compares = request.settings.for_comparison();
  if (is_batch(request)) {
    if (compares) throw UsageError("compare takes no folder, --list or --shard");
    return run_batch(request) ? success : failure;
  }
  ProgressBar bar(request.command->name, !request.settings.flag("quiet"));
  const std::vector<Report> runs =
      compares ? compare(request, bar.progress()) : std::vector{run_job(request, bar.progress())};
  bar.clear();
  print_warnings(warnings_of(runs));
  print_summary(request, compares ? text_table(runs) : text_summary(runs.front()));
  return success;
}

ExitStatus answer(ShowVersion /*question*/) {
  fmt::print("normprod {} ({})\n", NORMPROD_VERSION, instruction_set());
  return success;
}

ExitStatus answer(ShowHelp help) {
  fmt::print("{}", help.topic != nullptr ? command_help(*help.topic) : program_help());
  return success;
}

ExitStatus answer(const Request& request) {
  catch_interrupt();
  std::signal(SIGXFSZ, SIG_IGN);  // A file past `ulimit -f` is then a failed write like any other.
  const int threads =
      request.settings.integer("threads").value_or(tbb::info::default_concurrency());
  // The arena is ours; the limit also reaches the one that OpenCV keeps.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute([&] { return run(request); });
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
    return std::visit([](const auto& invocation) { return answer(invocation); },
                      parse_command_line({words + 1, words + count}));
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
