#include "compare/ladder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace normprod::jobs {
namespace {

constexpr std::size_t most_rungs = 4;
constexpr std::size_t most_tries = 8;
/// In notches, to either side of the start.
constexpr int reach = 12;

/// Changes, in percent: the least that anyone sees, and enough to call a result melted.
constexpr double visible = 1;
constexpr double melted = 35;
/// The climb takes one to three notches at a time, aiming at this much more change.
constexpr double wanted_rise = 5;
constexpr double longest_step = 3;

/// Shares of the largest change: a result that changes less in one notch has melted all that it
/// can; rungs lie at least so far apart; and a wider space between two is worth another try.
constexpr double least_rise = 0.04;
constexpr double least_space = 0.08;
constexpr double widest_space = 0.4;

int notch_near(double epsilon) { return static_cast<int>(std::lround(3 * std::log10(epsilon))); }

double epsilon_at(int notch) {
  const int decade = static_cast<int>(std::floor(notch / 3.0));
  return std::array{1, 2, 5}.at(notch - 3 * decade) * std::pow(10, decade);
}

auto most_changed(const std::map<int, double>& changes) {
  return std::ranges::max_element(changes, {}, [](const auto& tried) { return tried.second; });
}

}  // namespace

Ladder::Ladder(double coldest, double start, bool must_keep_start)
    : coldest_(coldest), start_(notch_near(start)), must_keep_start_(must_keep_start) {}

void Ladder::record(double epsilon, double percent_changed) {
  changes_[notch_near(epsilon)] = percent_changed;
}

std::optional<double> Ladder::next() const {
  if (changes_.size() == most_tries) return std::nullopt;
  std::optional<int> notch = changes_.empty() ? start_ : hotter();
  if (!notch) notch = in_between();
  return notch ? std::optional(epsilon_at(*notch)) : std::nullopt;
}

std::optional<int> Ladder::hotter() const {
  const auto [notch, change] = *changes_.rbegin();
  double rise = change;
  if (changes_.size() > 1) {
    const auto [before, change_before] = *std::next(changes_.rbegin());
    rise = (change - change_before) / (notch - before);
    if (change >= melted || (change >= visible && rise < least_rise * change)) return std::nullopt;
  }
  const double step = std::round(wanted_rise / std::max(rise, wanted_rise / longest_step));
  const int next = notch + std::max(static_cast<int>(step), 1);
  return next <= start_ + reach ? std::optional(next) : std::nullopt;
}

std::optional<int> Ladder::in_between() const {
  double widest = std::max(widest_space * most_changed(changes_)->second, visible);
  std::optional<int> found;
  // Below the coldest try, it is as if the result had been unchanged four notches down.
  std::pair<int, double> below{changes_.begin()->first - 4, 0};
  for (const auto& [notch, change] : changes_) {
    const int middle = below.first + (notch - below.first) / 2;
    if (change - below.second > widest && middle > below.first && middle >= start_ - reach &&
        epsilon_at(middle) > coldest_) {
      widest = change - below.second;
      found = middle;
    }
    below = {notch, change};
  }
  return found;
}

std::vector<double> Ladder::rungs() const {
  if (changes_.empty()) return {};
  const auto top = most_changed(changes_);
  const double largest = top->second;
  std::set<int> kept;
  if (must_keep_start_) kept.insert(start_);
  if (largest > 0) kept.insert(top->first);

  // Each further rung is the try that is least like any before it.
  const auto space_around = [&](const auto& tried) {
    double space = tried.second;
    for (const int notch : kept)
      space = std::min(space, std::abs(tried.second - changes_.at(notch)));
    return space;
  };
  while (kept.size() < most_rungs && top != changes_.begin()) {
    const auto furthest = std::ranges::max_element(changes_.begin(), top, {}, space_around);
    if (space_around(*furthest) < least_space * largest) break;
    kept.insert(furthest->first);
  }
  // Where nothing changes, that is worth showing too.
  for (const auto& tried : changes_) {
    if (largest < visible && kept.size() < most_rungs) kept.insert(tried.first);
  }

  std::vector<double> rungs(kept.size());
  std::ranges::transform(kept, rungs.begin(), epsilon_at);
  return rungs;
}

}  // namespace normprod::jobs
