#pragma once

#include "cli/interrupt.h"

#include <normprod/core/progress.h>

#include <chrono>
#include <mutex>
#include <string>

namespace normprod::app {

/// One line on standard error that says how far the work is.
class ProgressBar {
 public:
  /// Draws only if `wanted`, on a terminal, and once the work has taken long enough to need it.
  ProgressBar(std::string title, bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// Moves the bar, and asks the work to stop after Ctrl-C.
  const Progress& progress() const { return progress_; }

  void set_title(std::string title);

  /// Wipes the line, so that other text can be printed.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  void draw(double share);

  std::string title_;
  bool shown_;
  bool drawn_ = false;
  std::mutex mutex_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_;
  Progress progress_;
};

}  // namespace normprod::app
