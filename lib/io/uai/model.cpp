#include <normprod/io/uai.h>

#include "words.h"

#include <fmt/format.h>

#include <cmath>
#include <iterator>

namespace normprod {
namespace {

using uai::Role;
using uai::Words;

int read_count(Words& words, const Role& role) {
  const int count = words.integer(role, 0, FactorGraph::max_count);
  words.require_room(count, role);
  return count;
}

std::vector<int> read_sizes(Words& words) {
  std::vector<int> sizes(read_count(words, {"the number of variables"}));
  for (int variable = 0; variable < std::ssize(sizes); ++variable) {
    sizes[variable] =
        words.integer({"the size of variable {}", variable}, 1, FactorGraph::max_count);
  }
  return sizes;
}

/// Each factor's number of variables and then those variables, end to end.
std::vector<int> read_scopes(Words& words, const FactorGraph& model) {
  const int factors = read_count(words, {"the number of factors"});
  std::vector<int> scopes;
  for (int factor = 0; factor < factors; ++factor) {
    const int order = words.integer({"the number of variables in factor {}", factor}, 0,
                                    std::min(FactorGraph::max_order, model.variable_count()));
    scopes.push_back(order);
    for (int k = 0; k < order; ++k) {
      scopes.push_back(
          words.integer({"a variable of factor {}", factor}, 0, model.variable_count() - 1));
    }
    words.checked([&] { return model.table_size(std::span(scopes).last(order)); });
  }
  return scopes;
}

void read_table(Words& words, int factor, int size, std::vector<double>& energies) {
  const Role size_role{"the size of factor {}'s table", factor};
  if (parse_integer(words.require(size_role)) != size) {
    words.fail_as(size_role, fmt::format("{}, the product of its variables' sizes", size));
  }
  words.require_room(size, size_role);
  energies.resize(size);
  const Role entry_role{"an entry of factor {}'s table", factor};
  for (double& energy : energies) {
    const double weight = parse_number(words.require(entry_role)).value_or(-1);
    if (!(weight >= 0) || std::isinf(weight)) {
      words.fail_as(entry_role,
                    "0 or a number from 1e-323 to 1e308, such as 0.25; not a logarithm");
    }
    energy = 0 - std::log(weight);
  }
}

}  // namespace

FactorGraph read_uai_model(const TextFile& file, const Progress& progress) {
  Words words(file, progress);
  words.require({"MARKOV or BAYES"});
  if (words.keyword() != "MARKOV" && words.keyword() != "BAYES") {
    words.fail_as({"the first word"}, "MARKOV or BAYES");
  }
  FactorGraph model(read_sizes(words));
  const std::vector<int> scopes = read_scopes(words, model);
  std::vector<double> energies;
  for (std::size_t at = 0; at < scopes.size(); at += 1 + scopes[at]) {
    const std::span<const int> scope = std::span(scopes).subspan(at + 1, scopes[at]);
    read_table(words, model.factor_count(), model.table_size(scope), energies);
    model.add_factor(scope, energies);
  }
  words.require_end("the last table");
  return model;
}

std::string uai_model_text(const FactorGraph& model) {
  fmt::memory_buffer text;
  const auto out = std::back_inserter(text);
  fmt::format_to(out, "MARKOV\n{}\n{}\n{}\n", model.variable_count(), fmt::join(model.sizes(), " "),
                 model.factor_count());
  for (int factor = 0; factor < model.factor_count(); ++factor) {
    fmt::format_to(out, "{} {}\n", model.scope(factor).size(), fmt::join(model.scope(factor), " "));
  }
  for (int factor = 0; factor < model.factor_count(); ++factor) {
    fmt::format_to(out, "\n{}\n", model.table_size(factor));
    for (const double energy : model.energies(factor)) {
      const double weight = std::exp(-energy);
      if (std::isfinite(energy) && !std::isnormal(weight)) {
        throw std::invalid_argument(
            fmt::format("factor {} has the energy {}, and a UAI file holds only those within ±708",
                        factor, energy));
      }
      fmt::format_to(out, " {}", weight);
    }
    text.push_back('\n');
  }
  return fmt::to_string(text);
}

}  // namespace normprod
