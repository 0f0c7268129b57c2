#include "compare/ladder.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace normprod::jobs {
namespace {

constexpr std::size_t least_rungs = 3;
constexpr std::size_t most_rungs = 4;
constexpr std::size_t most_tries = 8;
/// In notches from the start. Cold runs are the slow ones.
constexpr int reach_up = 8;
constexpr int reach_down = 4;

/// Changes, in percent: the least that anyone sees, and enough to call a result melted.
constexpr double visible = 1;
constexpr double melted = 45;
/// A ladder that is short of rungs climbs on to this.
constexpr double dissolved = 70;
/// The climb takes one or two notches at a time, aiming at this much more change.
constexpr double wanted_rise = 6;
constexpr double longest_step = 2;

/// Shares of the largest change: a result that changes less in one notch has melted all that it
/// can; rungs lie at least so far apart; and a wider space between two is worth another try.
constexpr double least_rise = 0.05;
constexpr double least_space = 0.08;
constexpr double widest_space = 0.35;

int notch_near(double epsilon) { return static_cast<int>(std::lround(2 * std::log10(epsilon))); }

double epsilon_at(int notch) {
  const int decade = static_cast<int>(std::floor(notch / 2.0));
  return (notch == 2 * decade ? 1 : 3) * std::pow(10, decade);
}

auto most_changed(const std::map<int, double>& changes) {
  return std::ranges::max_element(changes, {}, [](const auto& tried) { return tried.second; });
}

bool has_too_few(const std::map<int, double>& changes) {
  const auto shows = [](const auto& tried) { return tried.second >= visible; };
  return static_cast<std::size_t>(std::ranges::count_if(changes, shows)) < least_rungs;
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
    const double enough = has_too_few(changes_) ? dissolved : melted;
    if (change >= enough || (change >= visible && rise < least_rise * change)) return std::nullopt;
  }
  const double step = std::round(wanted_rise / std::max(rise, wanted_rise / longest_step));
  const int next = notch + std::max(static_cast<int>(step), 1);
  return next <= start_ + reach_up ? std::optional(next) : std::nullopt;
}

std::optional<int> Ladder::in_between() const {
  const double share = has_too_few(changes_) ? 0 : widest_space;
  double widest = std::max(share * most_changed(changes_)->second, visible);
  std::optional<int> found;
  // Below the coldest try, it is as if the result had been unchanged two notches down.
  std::pair<int, double> below{changes_.begin()->first - 2, 0};
  for (const auto& [notch, change] : changes_) {
    const int middle = below.first + (notch - below.first) / 2;
    if (change - below.second > widest && middle > below.first && middle >= start_ - reach_down &&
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
  // Where the changes tell too few apart, those around the start show that.
  if (kept.size() < least_rungs) {
    for (int distance = 0; distance <= reach_up; ++distance) {
      for (const int notch : {start_ - distance, start_ + distance}) {
        if (!changes_.contains(notch) || kept.size() == most_rungs) continue;
        const bool on_the_way = notch < top->first && changes_.at(notch) >= visible;
        if (on_the_way || largest < visible) kept.insert(notch);
      }
    }
  }

  std::vector<double> rungs(kept.size());
  std::ranges::transform(kept, rungs.begin(), epsilon_at);
  return rungs;
}

}  // namespace normprod::jobs
