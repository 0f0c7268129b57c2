#pragma once

#include <normprod/core/progress.h>
#include <normprod/io/text_file.h>
#include <normprod/model/factor_graph.h>

#include <string>
#include <variant>
#include <vector>

// The text formats of the UAI inference competitions. The readers throw FileError, with the line.
namespace normprod {

/// A `MARKOV` or `BAYES` model, as energies −ln ψ. `progress` is asked every few milliseconds,
/// and can end the reading with an error.
FactorGraph read_uai_model(const TextFile& file, const Progress& progress = {});
/// A `MARKOV` model. Throws std::invalid_argument if exp(−energy) does not fit a double.
std::string uai_model_text(const FactorGraph& model);

struct UaiEvidence {
  Evidence evidence;
  /// Whole sentences.
  std::vector<std::string> warnings;
};

/// Takes both layouts: a count and that many pairs, or the same after a leading 1. Refuses
/// several samples.
UaiEvidence read_uai_evidence(const TextFile& file, const FactorGraph& model);

using Marginals = std::vector<std::vector<double>>;
/// For `MAP`, `MAR`, and `PR` (log10 Z).
using UaiAnswer = std::variant<Labeling, Marginals, double>;

/// Of several solutions, the last.
UaiAnswer read_uai_answer(const TextFile& file, const FactorGraph& model);
std::string uai_answer_text(const UaiAnswer& answer);

}  // namespace normprod
