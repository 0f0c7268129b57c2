#include "settings.h"

#include <normprod/io/text_file.h>

#include <array>

namespace normprod::app {

bool Settings::from_user(const std::string& name) const {
  return has(name) && entries_.at(name).source != Source::preset;
}

bool Settings::flag(const std::string& name) const { return text(name) == "true"; }

std::optional<std::string> Settings::text(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return entries_.at(name).words.front();
}

std::optional<double> Settings::number(const std::string& name) const {
  return parse_number(text(name).value_or(""));
}

std::optional<int> Settings::integer(const std::string& name) const {
  return parse_integer(text(name).value_or(""));
}

std::optional<std::size_t> Settings::bytes(const std::string& name) const {
  return parse_byte_size(text(name).value_or(""));
}

std::optional<Path> Settings::path(const std::string& name) const { return text(name); }

std::vector<std::string> Settings::all(const std::string& name) const {
  return has(name) ? entries_.at(name).words : std::vector<std::string>{};
}

Smoothness Settings::smoothness(Smoothness defaults) const {
  for (const Penalty penalty : {Penalty::potts, Penalty::linear, Penalty::quadratic}) {
    if (text("smoothness") == app::name(penalty)) defaults.penalty = penalty;
  }
  defaults.weight = number("weight").value_or(defaults.weight);
  defaults.truncation = number("truncation").value_or(defaults.truncation);
  return defaults;
}

void Settings::set(const std::string& name, std::vector<std::string> words, Source source) {
  if (has(name) && entries_.at(name).source > source) return;
  entries_[name] = {std::move(words), source};
}

std::string name(Penalty penalty) {
  constexpr std::array names{"potts", "linear", "quadratic"};
  return names.at(static_cast<std::size_t>(penalty));
}

}  // namespace normprod::app
