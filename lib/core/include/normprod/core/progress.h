#pragma once

#include <functional>
#include <memory>

namespace normprod {

/// How a long job tells its caller how far it is, and learns that it should stop. Copies and parts
/// share one listener, and any thread may use them.
class Progress {
 public:
  /// Gets the share done, which never falls, from one thread at a time. Returning false asks the
  /// job to end soon with its best result so far.
  using Listener = std::function<bool(double share)>;

  /// Reports to nobody, and never stops.
  Progress() = default;
  explicit Progress(Listener listener);

  /// For the roughest answer that a job has.
  static Progress already_stopped() {
    return Progress([](double /*share*/) { return false; });
  }

  /// The stretch of this work between two shares, as a whole of its own.
  Progress part(double from, double to) const;

  /// Says that `share` of this work is done. False once the listener has asked to stop.
  bool advance(double share) const;

  /// Asks the listener again, without advancing.
  bool stopped() const { return !advance(0); }

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  double start_ = 0;
  double length_ = 1;
};

}  // namespace normprod
