#pragma once

#include <normprod/jobs/option.h>
#include <normprod/jobs/suggestion.h>
#include <normprod/model/grid_mrf.h>

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace normprod::jobs {

/// One job's options as one front end offers them. It may add its own.
struct Vocabulary {
  /// "stereo", "denoise" or "solve".
  std::string job;
  Options options;
  /// For messages.
  Spelling spell = as_declared;
};

/// Later sources override earlier ones.
enum class Source { preset, config, caller };

/// What the user asked for, by the options' declared names.
class Settings {
 public:
  /// `vocabulary` must outlive this. A comparison takes lists of ε and of entropies.
  explicit Settings(const Vocabulary& vocabulary, bool for_comparison = false)
      : vocabulary_(&vocabulary), for_comparison_(for_comparison) {}

  /// A page or sheet will be drawn, so `Job::pictures` will be called.
  bool wants_pictures = false;

  const Vocabulary& vocabulary() const { return *vocabulary_; }
  bool for_comparison() const { return for_comparison_; }
  std::string spell(std::string_view name) const { return vocabulary_->spell(name); }

  /// Throws UsageError, with a suggestion, if there is none.
  const Option& option(std::string_view name) const;
  /// The words that a value stands for: itself, or a list's items. Throws UsageError, saying what
  /// the option takes.
  std::vector<std::string> checked(const Option& option, const std::string& value) const;

  /// Takes a value from the caller, and checks it. Where several may be given, it joins the others.
  Settings& give(const std::string& name, const std::string& value);
  /// Takes checked words. Does nothing if a later source has set the option.
  void set(const std::string& name, std::vector<std::string> words, Source source = Source::caller);
  void erase(const std::string& name) { entries_.erase(name); }

  bool has(const std::string& name) const { return entries_.contains(name); }
  /// Given by the caller or a config file, and not just by a preset.
  bool from_user(const std::string& name) const;
  bool flag(const std::string& name) const { return text(name) == "true"; }
  std::optional<std::string> text(const std::string& name) const;
  std::optional<double> number(const std::string& name) const;
  std::optional<int> integer(const std::string& name) const;
  std::optional<std::size_t> bytes(const std::string& name) const;
  /// Of an option that repeats, or a list.
  std::vector<std::string> all(const std::string& name) const;

  /// The place of the word among the option's choices.
  template <class Enum>
  std::optional<Enum> choice(const std::string& name) const {
    return has(name) ? std::optional(Enum{place_of_choice(name)}) : std::nullopt;
  }

  /// `defaults`, with the smoothness, weight and truncation where given.
  Smoothness smoothness(Smoothness defaults) const;

 private:
  struct Entry {
    std::vector<std::string> words;
    Source source = Source::caller;
  };

  bool takes_list(const Option& option) const;
  int place_of_choice(const std::string& name) const;

  const Vocabulary* vocabulary_;
  bool for_comparison_;
  std::map<std::string, Entry> entries_;
};

}  // namespace normprod::jobs
