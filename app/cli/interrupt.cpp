#include "cli/interrupt.h"

#include <atomic>
#include <chrono>
#include <csignal>

namespace normprod::app {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Clock::time_point never = Clock::time_point::max();
std::atomic<Clock::time_point> interrupted_at = never;

/// Wrappers such as `timeout` pass one Ctrl-C on twice, so a second one counts only after a while.
void on_interrupt(int /*signal*/) {
  const auto now = Clock::now();
  if (Clock::time_point first = never;
      !interrupted_at.compare_exchange_strong(first, now) && now - first > 200ms) {
    end_by_interrupt();
  }
}

}  // namespace

void catch_interrupt() {
  struct sigaction action {};
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

bool interrupted() { return interrupted_at.load() != never; }

void end_by_interrupt() {
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
}

}  // namespace normprod::app
