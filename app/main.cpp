#include "batch/batch.h"
#include "cli/command_line.h"
#include "cli/help.h"
#include "cli/interrupt.h"
#include "cli/progress_bar.h"
#include "commands/compare.h"
#include "commands/run.h"

#include <fmt/core.h>
#include <normprod/jobs/memory.h>
#include <normprod/solver/grid_solver.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <csignal>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace normprod::app {
namespace {

enum ExitStatus { success = 0, failure = 1, wrong_usage = 2 };

void print_summary(const Request& request, const std::string& summary) {
  if (request.settings.flag("quiet")) return;
  const std::vector<Path> outputs = outputs_of(request);
  fmt::print(std::ranges::any_of(outputs, is_standard_output) ? stderr : stdout, "{}{}", summary,
             outputs.empty() ? "Nothing was saved; -o FILE saves the result.\n" : "");
}

ExitStatus run(const Request& request) {
  const bool compares = request.settings.for_comparison();
  if (is_batch(request)) {
    if (compares) throw UsageError("compare takes no folder, --list or --shard");
    return run_batch(request) ? success : failure;
  }
  ProgressBar bar(request.command->name, !request.settings.flag("quiet"));
  const Comparison done =
      compares ? compare(request, bar.progress()) : Comparison{{run_job(request, bar.progress())}};
  bar.clear();
  print_warnings(warnings_of(done.runs));
  print_summary(request, compares ? text_table(done.runs, done.default_result)
                                  : text_summary(done.runs.front()));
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

/// `ulimit -v` and `-d` count what is only reserved: each thread's stack and heap, and the holes
/// that freed arrays leave. Makes those small, and returns how many of the threads to start.
int fit_to_reservation_limit(int threads) {
  const std::optional<std::size_t> limit = reservation_limit();
  if (!limit) return threads;
#ifdef __GLIBC__
  constexpr int least_mapped_bytes = 256 << 10;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, least_mapped_bytes);
#endif
  constexpr std::size_t bytes_for_each_thread = 40'000'000;  // Ten times its stack.
  return static_cast<int>(std::clamp<std::size_t>(*limit / bytes_for_each_thread, 1, threads));
}

ExitStatus answer(const Request& request) {
  catch_interrupt();
  std::signal(SIGXFSZ, SIG_IGN);  // A file past `ulimit -f` is then a failed write like any other.
  const int threads = fit_to_reservation_limit(
      request.settings.integer("threads").value_or(tbb::info::default_concurrency()));
  reuse_freed_memory(request.settings);
  // The arena is ours; the limit also reaches the one that OpenCV keeps.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute([&] { return run(request); });
}

ExitStatus complain(ExitStatus status, const char* message) {
  std::fprintf(stderr, "normprod: %s\n", message);
  if (status == wrong_usage) std::fputs("See 'normprod --help'.\n", stderr);
  return status;
}

ExitStatus answer(std::vector<std::string> words) {
  try {
    const ExitStatus status = std::visit([](const auto& invocation) { return answer(invocation); },
                                         parse_command_line(std::move(words)));
    if (std::fflush(stdout) != 0) throw FileError("standard output", "cannot write it");
    return status;
  } catch (const UsageError& error) {
    return complain(wrong_usage, error.what());
  } catch (const std::exception& error) {
    return complain(failure, cause_of(error));
  }
}

}  // namespace
}  // namespace normprod::app

int main(int count, char** words) {
  using namespace normprod::app;
  const ExitStatus status = answer(std::vector<std::string>(words + 1, words + count));
  if (interrupted()) end_by_interrupt();
  return status;
}
