#pragma once

#include "option.h"

#include <normprod/io/file_error.h>
#include <normprod/model/grid_mrf.h>

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace normprod::app {

/// Later sources override earlier ones.
enum class Source { preset, config, command_line };

/// What the user asked for, from a preset, a config file and flags. Every value has been checked
/// against its option. Names are the long options', without dashes in front.
class Settings {
 public:
  struct Entry {
    std::vector<std::string> words;
    Source source = Source::command_line;
  };

  /// The words after the command that are not options: the input files.
  std::vector<Path> operands;
  /// A page or sheet will be drawn, so `Result::pictures` will be called.
  bool wants_pictures = false;

  bool has(const std::string& name) const { return entries_.contains(name); }
  /// Given by a flag or a config file, and not just by a preset.
  bool from_user(const std::string& name) const;
  bool flag(const std::string& name) const;
  std::optional<std::string> text(const std::string& name) const;
  std::optional<double> number(const std::string& name) const;
  std::optional<int> integer(const std::string& name) const;
  std::optional<std::size_t> bytes(const std::string& name) const;
  std::optional<Path> path(const std::string& name) const;
  /// Of an option that repeats, and under `compare` of --epsilon and --entropy.
  std::vector<std::string> all(const std::string& name) const;

  /// `defaults`, with --smoothness, --weight and --truncation where given.
  Smoothness smoothness(Smoothness defaults) const;

  /// Does nothing if a later source has set it.
  void set(const std::string& name, std::vector<std::string> words,
           Source source = Source::command_line);
  void erase(const std::string& name) { entries_.erase(name); }
  const std::map<std::string, Entry>& entries() const { return entries_; }

 private:
  std::map<std::string, Entry> entries_;
};

/// As --smoothness spells it.
std::string name(Penalty penalty);

}  // namespace normprod::app
