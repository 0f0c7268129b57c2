#include "graph/messages/momentum.h"

#include <algorithm>
#include <cmath>

namespace normprod::graph {

void Momentum::extrapolate(MessagePassing& messages) {
  const std::span<const double> now = messages.state();
  if (streak_ < 0) {
    previous_.assign(now.begin(), now.end());
    leap_.assign(now.size(), 0);
    streak_ = 0;
    return;
  }
  // The scalar product of the whole move with the sweeps' part of it. Sweeps also shift each
  // message by a constant, to keep its best state at 0; that is no move, and is taken out.
  const auto agreement = [&](int region, Scratch& /*scratch*/) {
    double sum = 0;
    for (const int link : messages.links().up(region)) {
      const auto message = now.subspan(messages.message_start(link), messages.term(region).size());
      const auto best =
          std::ranges::min_element(message, {}, [](double at) { return std::abs(at); });
      const std::size_t first = messages.message_start(link);
      const std::size_t anchor = first + (best - message.begin());
      const double shift = now[anchor] - previous_[anchor];
      for (std::size_t at = first; at < first + message.size(); ++at) {
        previous_[at] += shift;
        const double moved = now[at] - previous_[at];
        sum += moved * (moved - (leap_[at] - leap_[anchor]));
      }
    }
    return sum;
  };
  streak_ = reduce_regions(messages.graph(), 0.0, agreement, std::plus()) > 0 ? streak_ + 1 : 0;
  const double share = streak_ / (streak_ + 3.0);
  for (std::size_t at = 0; at < now.size(); ++at) {
    leap_[at] = share * (now[at] - previous_[at]);
    previous_[at] = now[at];
  }
  if (streak_ > 0) messages.move(leap_);
}

}  // namespace normprod::graph
