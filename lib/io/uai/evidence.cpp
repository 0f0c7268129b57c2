#include <normprod/io/uai.h>

#include "words.h"

namespace normprod {
namespace {

using uai::Words;

/// The older layout starts with the number of samples, 1, and so has an even number of words.
bool has_sample_count(const TextFile& file) {
  Words words(file);
  if (parse_integer(words.next()) != 1) return false;
  bool even = false;
  while (!words.next().empty()) even = !even;
  return even;
}

/// Whether the file is a count above 1, and then that many lists of observations. Some such files
/// could be one list too, but then their lists would not each start a line.
bool has_several_samples(const TextFile& file) {
  Words words(file);
  const std::int64_t samples = parse_integer(words.next()).value_or(0);
  std::int64_t words_read = 0;
  bool start_lines = true;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    const std::int64_t count = parse_integer(words.next()).value_or(-1);
    if (count < 0 || count > FactorGraph::max_count) return false;
    start_lines &= words.starts_line();
    for (std::int64_t k = 0; k < 2 * count; ++k) {
      if (words.next().empty()) return false;
    }
    words_read += 1 + 2 * count;
  }
  return samples > 1 && words.next().empty() && (start_lines || words_read != 2 * samples);
}

}  // namespace

UaiEvidence read_uai_evidence(const TextFile& file, const FactorGraph& model) {
  Words words(file);
  if (has_several_samples(file)) {
    const std::string_view samples = words.next();
    words.fail(fmt::format(
        "this is evidence for {} samples, but a run takes one; give each its own file", samples));
  }
  if (has_sample_count(file)) words.next();
  const int count = words.integer({"the number of observations"}, 0, FactorGraph::max_count);

  UaiEvidence read;
  std::vector<std::optional<int>> states(model.variable_count());
  for (int k = 1; k <= count; ++k) {
    const int variable =
        words.integer({"the variable of observation {}", k}, 0, model.variable_count() - 1);
    const int state =
        words.integer({"the state of variable {}", variable}, 0, model.size(variable) - 1);
    if (const int earlier = states[variable].value_or(state); earlier != state) {
      words.fail(
          fmt::format("variable {} is given both state {} and state {}", variable, earlier, state));
    }
    if (!states[variable]) read.evidence.push_back({variable, state});
    states[variable] = state;
  }
  if (const std::string_view extra = words.next(); !extra.empty()) {
    read.warnings.push_back(fmt::format(
        "{} declares {} observation{}, so everything from {} on line {} onwards is ignored.",
        file.path().string(), count, count == 1 ? "" : "s", in_quotes(extra), file.line_of(extra)));
  }
  return read;
}

}  // namespace normprod
