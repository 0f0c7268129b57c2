#include <normprod/core/progress.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

namespace normprod {

struct Progress::Shared {
  Listener listener;
  std::mutex listening;
  double share = 0;
  std::atomic<bool> stopped = false;
};

Progress::Progress(Listener listener) : shared_(std::make_shared<Shared>()) {
  shared_->listener = std::move(listener);
}

Progress Progress::part(double from, double to) const {
  Progress result = *this;
  result.start_ = start_ + from * length_;
  result.length_ = (to - from) * length_;
  return result;
}

bool Progress::advance(double share) const {
  if (!shared_) return true;
  // A worker never waits to report: the next report covers this one.
  if (const std::unique_lock lock(shared_->listening, std::try_to_lock); lock) {
    shared_->share = std::max(shared_->share, start_ + std::clamp(share, 0.0, 1.0) * length_);
    if (!shared_->listener(shared_->share)) shared_->stopped = true;
  }
  return !shared_->stopped;
}

}  // namespace normprod
