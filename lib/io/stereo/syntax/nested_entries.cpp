#include "stereo/syntax/nested_entries.h"

#include "file/byte_order.h"

#include <fmt/format.h>
#include <yaml-cpp/binary.h>

#include <cstring>

namespace normprod::calibration {
namespace {

constexpr std::size_t deepest = 16;
constexpr std::size_t longest_key = 60;

template <class Number>
void add_numbers(std::string_view bytes, Entry& entry) {
  for (; bytes.size() >= sizeof(Number); bytes.remove_prefix(sizeof(Number))) {
    Number number{};
    std::memcpy(&number, bytes.data(), sizeof number);
    convert_byte_order(&number, 1, sizeof number, std::endian::little);
    entry.add_word(fmt::to_string(number));
  }
}

}  // namespace

void NestedEntries::open(std::string_view key, int line) {
  if (open_.size() > deepest) {
    throw FileError(entries_.path(), line,
                    fmt::format("a calibration may be nested {} deep at most", deepest));
  }
  const bool part_of_parent = key.empty() || key == "data";
  std::string whole = innermost().key;
  if (!part_of_parent) whole.append(whole.empty() ? "" : ".").append(key.substr(0, longest_key));
  open_.push_back({{entries_.path(), line, whole}, part_of_parent});
}

void NestedEntries::add_base64(std::string_view text) {
  // A header such as "1d", padded with blanks, gives the numbers' type.
  constexpr std::size_t header_bytes = 24;
  constexpr std::size_t enough_digits = 2 * sizeof(double) * Entry::most_words;
  std::string digits;
  for (const char digit : text) {
    if (digit > ' ' && digits.size() < enough_digits) digits += digit;
  }
  const std::vector<unsigned char> decoded = YAML::DecodeBase64(digits);
  std::string bytes(decoded.begin(), decoded.end());
  const std::string type(trimmed(bytes.substr(0, header_bytes)));
  bytes.erase(0, header_bytes);
  if (type.ends_with('d')) return add_numbers<double>(bytes, innermost());
  if (type.ends_with('f')) return add_numbers<float>(bytes, innermost());
  if (type.ends_with('i')) return add_numbers<std::int32_t>(bytes, innermost());
  innermost().add_word("other binary data");
}

void NestedEntries::close() {
  Level level = std::move(open_.back());
  open_.pop_back();
  if (!level.part_of_parent) return entries_.add(std::move(level.entry));
  for (const std::string& word : level.entry.words) innermost().add_word(word);
}

}  // namespace normprod::calibration
