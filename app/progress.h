#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>

namespace normprod::app {

/// From now on the first Ctrl-C asks the work to stop, and the second ends the program.
void catch_interrupt();
bool interrupted();

/// One line on standard error that says how far the work is. Any thread may call it, and often.
class Progress {
 public:
  /// Draws only if `wanted`, on a terminal, and once the work has taken long enough to need it.
  explicit Progress(bool wanted);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// `fraction` runs from 0 to 1 within the current item. Returns false after Ctrl-C: the caller
  /// should then finish as fast as it can, with the best that it has.
  bool update(std::string_view stage, double fraction);

  /// Makes later updates fill part `index` of `count` of the bar: a batch's item, or one setting.
  void start_item(std::string title, std::size_t index, std::size_t count);

  /// Wipes the line, so that other text can be printed.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool shown_;
  bool drawn_ = false;
  std::mutex mutex_;
  Clock::time_point next_drawing_;
  std::string title_;
  std::size_t index_ = 0;
  std::size_t count_ = 1;
};

}  // namespace normprod::app
