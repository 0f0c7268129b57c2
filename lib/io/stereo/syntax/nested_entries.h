#pragma once

#include "stereo/calibration_entries.h"

namespace normprod::calibration {

/// Flattens a tree as it is parsed, so that no size or depth of it is ever held. A list's items and
/// a matrix's `data` become the words of the key around them.
class NestedEntries {
 public:
  explicit NestedEntries(const Path& path) : entries_(path), open_{{{path}, false}} {}

  /// An item of a list has no key.
  void open(std::string_view key, int line);
  Entry& innermost() { return open_.back().entry; }
  /// Adds the numbers of a matrix that OpenCV wrote in base64.
  void add_base64(std::string_view text);
  void close();

  const Entries& entries() const { return entries_; }

 private:
  struct Level {
    Entry entry;
    bool part_of_parent;
  };

  Entries entries_;
  std::vector<Level> open_;
};

}  // namespace normprod::calibration
