#pragma once

#include <algorithm>

namespace normprod {

/// A temperature that falls in steps to a target. Small ε converges slowly from a cold start, and
/// ε = 0 can stall short of the LP optimum; a warmer solution gets past both.
class Annealing {
 public:
  /// Below `negligible` a temperature changes nothing, and the next step is the target.
  Annealing(double start, double target, double factor, double negligible)
      : epsilon_(std::max(start, target)),
        target_(target),
        factor_(factor),
        negligible_(negligible) {}

  double epsilon() const { return epsilon_; }
  bool at_target() const { return epsilon_ == target_; }

  void cool() {
    epsilon_ *= factor_;
    if (epsilon_ <= std::max(target_, negligible_)) epsilon_ = target_;
  }

 private:
  double epsilon_;
  double target_;
  double factor_;
  double negligible_;
};

}  // namespace normprod
