#include "cli/progress_bar.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace normprod::app {
namespace {

using namespace std::chrono_literals;

int terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(std::string title, bool wanted)
    : title_(std::move(title)),
      shown_(wanted && isatty(STDERR_FILENO) != 0),
      next_drawing_(start_ + 250ms),
      progress_([this](double share) {
        if (shown_) draw(share);
        return !interrupted();
      }) {}

void ProgressBar::set_title(std::string title) {
  const std::lock_guard lock(mutex_);
  title_ = std::move(title);
}

void ProgressBar::clear() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::draw(double share) {
  const std::lock_guard lock(mutex_);
  const auto now = Clock::now();
  if (now < next_drawing_) return;
  next_drawing_ = now + 100ms;

  constexpr int figures_width = 16;
  const int room = std::max(terminal_columns() - figures_width, 2);
  const int cells = std::min(30, room / 2);
  std::string bar;
  for (int cell = 0; cell < cells; ++cell) bar += cell + 0.5 < share * cells ? "█" : "░";
  std::string title = interrupted() ? "stopping" : title_;
  std::ranges::replace_if(
      title, [](unsigned char letter) { return letter < ' '; }, '?');
  // With wrapping off, a long title cannot push the line onto the next.
  const std::string line = fmt::format("\r\x1b[?7l{} {:3.0f}% {:3} s  {}\x1b[K\x1b[?7h", bar,
                                       100 * share, (now - start_) / 1s, title);
  std::fputs(line.c_str(), stderr);
  drawn_ = true;
}

}  // namespace normprod::app
