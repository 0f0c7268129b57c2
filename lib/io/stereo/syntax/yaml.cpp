#include "stereo/syntax/nested_entries.h"
#include "stereo/syntax/syntax.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <optional>
#include <sstream>
#include <utility>

namespace normprod::calibration {
namespace {

/// yaml-cpp holds every token of a bracketed list before it hands over the first.
constexpr std::ptrdiff_t most_items = 400'000;
constexpr int most_documents = 1000;

class Handler final : public YAML::EventHandler {
 public:
  explicit Handler(const Path& path) : tree_(path) {}
  const Entries& entries() const { return tree_.entries(); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (take_as_key("null", mark)) return;
    begin(mark, anchor);
    end();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (take_as_key("alias", mark)) return;
    begin(mark, YAML::NullAnchor);
    tree_.innermost().words = anchored_[anchor];
    end();
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (take_as_key(value, mark)) return;
    begin(mark, anchor);
    constexpr std::string_view json_base64 = "$base64$";
    if (tag.ends_with(":binary")) {
      tree_.add_base64(value);
    } else if (value.starts_with(json_base64)) {
      tree_.add_base64(value.substr(json_base64.size()));
    } else {
      tree_.innermost().add_words(value);
    }
    end();
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    begin(mark, anchor);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    begin(mark, anchor);
    nodes_.back().is_map = true;
  }
  void OnMapEnd() override { end(); }

 private:
  struct Node {
    YAML::anchor_t anchor = YAML::NullAnchor;
    bool is_map = false;
  };
  struct Key {
    std::string text;
    int line = 0;
  };

  /// In a map, keys and values take turns.
  bool take_as_key(const std::string& text, const YAML::Mark& mark) {
    if (key_ || nodes_.empty() || !nodes_.back().is_map) return false;
    key_ = Key{text, mark.line + 1};
    return true;
  }
  void begin(const YAML::Mark& mark, YAML::anchor_t anchor) {
    const Key key = std::exchange(key_, std::nullopt).value_or(Key{"", mark.line + 1});
    tree_.open(trimmed(key.text), key.line);
    nodes_.push_back({anchor});
  }
  void end() {
    if (nodes_.back().anchor != YAML::NullAnchor) {
      anchored_[nodes_.back().anchor] = tree_.innermost().words;
    }
    nodes_.pop_back();
    key_.reset();
    tree_.close();
  }

  NestedEntries tree_;
  std::vector<Node> nodes_;
  std::optional<Key> key_;
  std::map<YAML::anchor_t, Words> anchored_;
};

/// OpenCV also reads tabs, and numbers with no blank after their key: "rows:3", "data:[".
std::string strict_yaml(std::string_view text) {
  constexpr std::string_view starts_of_numbers = "0123456789+-.[";
  std::string strict;
  int colons_in_line = 0;
  for (const char letter : text) {
    const bool after_key = colons_in_line == 1 && strict.ends_with(':');
    if (after_key && starts_of_numbers.find(letter) != text.npos) strict += ' ';
    strict += letter == '\t' ? ' ' : letter;
    colons_in_line = letter == '\n' ? 0 : colons_in_line + (letter == ':' ? 1 : 0);
  }
  return strict;
}

}  // namespace

Entries parse_yaml(const TextFile& file) {
  const auto starts_item = [](char letter) {
    return std::string_view("[{,:\n'\"").find(letter) != std::string_view::npos;
  };
  if (std::ranges::count_if(file.text(), starts_item) > most_items) {
    throw FileError(file.path(), fmt::format("a calibration in YAML may have {} items at most; "
                                             "save it without the rectification maps",
                                             most_items));
  }
  std::istringstream text(strict_yaml(file.text()));
  Handler handler(file.path());
  try {
    // Each time that OpenCV appends to a file, it starts a document.
    YAML::Parser parser(text);
    for (int count = 0; parser.HandleNextDocument(handler); ++count) {
      // yaml-cpp takes a stray comma for an endless row of empty documents.
      if (count == most_documents) throw FileError(file.path(), "this is not valid YAML");
    }
  } catch (const YAML::Exception& error) {
    throw FileError(file.path(), error.mark.line + 1, "not valid YAML: " + in_quotes(error.msg));
  }
  return handler.entries();
}

}  // namespace normprod::calibration
