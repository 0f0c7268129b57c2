#include <normprod/io/uai.h>

#include "words.h"

#include <fmt/format.h>

#include <iterator>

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

UaiAnswer read_body(Words& words, const FactorGraph& model) {
  const std::string task = words.keyword();
  if (task == "MAP" || task == "MPE") return read_labeling(words, model);
  if (task == "MAR") return read_marginals(words, model);
  if (task == "PR") return words.number({"log10 Z"});
  words.fail_as({"the first word"}, "MAP, MAR or PR");
}

}  // namespace

UaiAnswer read_uai_answer(const TextFile& file, const FactorGraph& model) {
  Words words(file);
  words.require({"MAP, MAR or PR"});
  UaiAnswer answer = read_body(words, model);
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
