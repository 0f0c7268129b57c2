#include <normprod/io/uai.h>

#include "words.h"

#include <fmt/format.h>

#include <iterator>
#include <numeric>

namespace normprod {
namespace {

using uai::Words;

void read_variable_count(Words& words, const FactorGraph& model) {
  words.integer({"the number of variables"}, model.variable_count(), model.variable_count());
}

Labeling read_labeling(Words& words, const FactorGraph& model) {
  read_variable_count(words, model);
  Labeling labeling(model.variable_count());
  for (int variable = 0; variable < model.variable_count(); ++variable) {
    labeling[variable] =
        words.integer({"the state of variable {}", variable}, 0, model.size(variable) - 1);
  }
  return labeling;
}

Marginals read_marginals(Words& words, const FactorGraph& model) {
  read_variable_count(words, model);
  Marginals marginals(model.variable_count());
  for (int variable = 0; variable < model.variable_count(); ++variable) {
    const int size = model.size(variable);
    words.integer({"the size of variable {}", variable}, size, size);
    for (int state = 0; state < size; ++state) {
      marginals[variable].push_back(words.number({"a probability of variable {}", variable}));
    }
  }
  return marginals;
}

/// An anytime solver writes this before each better solution.
constexpr std::string_view separator = "-BEGIN-";

std::int64_t words_in_solution(std::string_view task, const FactorGraph& model) {
  if (task == "PR") return 1;
  const std::int64_t labeling = 1 + model.variable_count();
  return task == "MAR" ? std::reduce(model.sizes().begin(), model.sizes().end(), labeling)
                       : labeling;
}

/// The older layout has the number of samples before a solution.
void skip_sample_count(Words& words, std::int64_t solution_words) {
  Words ahead = words;
  const std::int64_t samples = parse_integer(ahead.next()).value_or(0);
  std::int64_t count = 0;
  for (auto word = ahead.next(); !word.empty() && word != separator; word = ahead.next()) ++count;
  if (count == 0 || count % solution_words != 0 || count / solution_words != samples) return;
  words.integer({"the number of samples"}, 1, 1);
}

UaiAnswer read_solution(Words& words, std::string_view task, const FactorGraph& model) {
  skip_sample_count(words, words_in_solution(task, model));
  if (task == "PR") return words.number({"log10 Z"});
  if (task == "MAR") return read_marginals(words, model);
  return read_labeling(words, model);
}

bool take_separator(Words& words) {
  return Words(words).next() == separator && !words.next().empty();
}

}  // namespace

UaiAnswer read_uai_answer(const TextFile& file, const FactorGraph& model) {
  Words words(file);
  words.require({"MAP, MAR or PR"});
  const std::string task = words.keyword();
  if (task != "MAP" && task != "MPE" && task != "MAR" && task != "PR") {
    words.fail_as({"the first word"}, "MAP, MAR or PR");
  }
  take_separator(words);
  UaiAnswer answer = read_solution(words, task, model);
  while (take_separator(words)) answer = read_solution(words, task, model);
  words.require_end("the answer");
  return answer;
}

std::string uai_answer_text(const UaiAnswer& answer) {
  if (const auto* labeling = std::get_if<Labeling>(&answer)) {
    return fmt::format("MAP\n{} {}\n", labeling->size(), fmt::join(*labeling, " "));
  }
  if (const auto* marginals = std::get_if<Marginals>(&answer)) {
    std::string text = fmt::format("MAR\n{}", marginals->size());
    for (const std::vector<double>& marginal : *marginals) {
      fmt::format_to(std::back_inserter(text), " {} {}", marginal.size(), fmt::join(marginal, " "));
    }
    return text + "\n";
  }
  return fmt::format("PR\n{}\n", std::get<double>(answer));
}

}  // namespace normprod
