#include <normprod/io/uai.h>

#include "catch.h"

#include <cmath>

using namespace normprod;

namespace {

const std::string head = "MARKOV\n3\n2 2 3\n2\n1 0\n2 2 1\n";
const std::string clean = head + "2\n0.5 1\n6\n1 2 0 4 5 6\n";

FactorGraph model_of(const std::string& text) { return read_uai_model(TextFile("m.uai", text)); }

UaiEvidence evidence_of(const std::string& text) {
  return read_uai_evidence(TextFile("m.evid", text), model_of(clean));
}

}  // namespace

TEST_CASE("a UAI table's last variable runs fastest, and its zeros forbid") {
  const FactorGraph model = model_of(clean);
  CHECK(energy(model, Labeling{0, 1, 1}) == Approx(-std::log(0.5 * 4)));
  CHECK(energy(model, Labeling{1, 0, 2}) == Approx(-std::log(5)));
  CHECK(std::isinf(energy(model, Labeling{1, 0, 1})));
}

TEST_CASE("UAI models as people save them equal the clean file") {
  const std::string text = GENERATE_COPY(
      "\xEF\xBB\xBF" + clean, uai_model_text(model_of(clean)),
      std::string(
          "BAYES\r\n3\r\n2\t2\t3\r\n\r\n2\r\n1 0\r\n2 2 1\r\n2\r\n.5 1.\r\n6\r\n1 2 0 4 5 6"),
      "# Mine\nmarkov 3 2 2 3 # Sizes\n2 1 0 2 2 1// Scopes\n2 5E-1 +1\n6\n1 2\n-0 4\n5 6#End");
  const FactorGraph model = model_of(text);
  const FactorGraph expected = model_of(clean);
  CHECK(model.sizes() == expected.sizes());
  CHECK(std::ranges::equal(model.scope(1), expected.scope(1)));
  CHECK(std::ranges::equal(model.all_energies(), expected.all_energies(),
                           [](double a, double b) { return a == Approx(b); }));
}

TEST_CASE("a bad UAI model is refused with its line and the cause") {
  const std::pair<std::string, std::string> cases[] = {
      {"", "m.uai:1: the file is empty"},
      {"MRF\n1", "m.uai:1: the first word is 'MRF'"},
      {"MARKOV\n2\n2 0\n0", "m.uai:3: the size of variable 1 is '0'"},
      {"MARKOV\n2\n2 2\n1\n2 1 2\n", "m.uai:5: a variable of factor 0 is '2'"},
      {"MARKOV\n2\n2 2\n1\n2 1 1\n", "m.uai:5: variable 1 is twice"},
      {head + "3\n1 1 1\n", "m.uai:7: the size of factor 0's table is '3', but must be 2"},
      {head + "2\n0,5 1\n", "m.uai:8: an entry of factor 0's table is '0,5'"},
      {head + "2\n-0.7 1\n", "not a logarithm"},
      {head + "2\nnan 1\n", "is 'nan'"},
      {head + "2\ninf 1\n", "is 'inf'"},
      {head + "2\n1e-400 1\n", "is '1e-400'"},
      {head + "2\n1 1\n6\n1.000 2.000 3.000",
       "m.uai:10: the file ends before an entry of factor 1"},
      {clean + "7\n", "m.uai:11: '7' follows the last table"},
      {"MARKOV\n100000000\n2 2\n", "m.uai:2: the number of variables is 100000000, more than"},
      {"MARKOV\n2\n16000 16000\n1\n2 0 1\n256000000\n1 2 3\n", "more than the rest of the file"},
      {"MARKOV\n2\n99999 99999\n1\n2 0 1\n", "m.uai:5: a table is too large"}};
  for (const auto& refusal : cases) {
    CHECK_THROWS_WITH(model_of(refusal.first), ContainsSubstring(refusal.second));
  }
}

TEST_CASE("reading a long UAI model can be interrupted") {
  FactorGraph model({1000, 100});
  model.add_factor(std::vector{0, 1}, std::vector<double>(100'000));
  CHECK_THROWS_WITH(
      read_uai_model(TextFile("m.uai", uai_model_text(model)), Progress::already_stopped()),
      ContainsSubstring("interrupted"));
}

TEST_CASE("evidence comes in either layout") {
  for (const char* text :
       {"2 0 1 2 2", "1\r\n2\r\n0 1\r\n2 2\r\n", "# Seen\n2\n\n0\t1\n2\t2 # Sure"}) {
    CHECK(evidence_of(text).evidence == Evidence{{0, 1}, {2, 2}});
    CHECK(evidence_of(text).warnings.empty());
  }
  CHECK(evidence_of("1 1 0").evidence == Evidence{{1, 0}});
  CHECK(evidence_of("1 1 0 1").evidence == Evidence{{0, 1}});
  CHECK(evidence_of("2 0 1 0 1").evidence == Evidence{{0, 1}});
  CHECK(evidence_of("1 0").evidence.empty());
  CHECK(evidence_of("0").evidence.empty());
  CHECK_THAT(evidence_of("0\n2 0").warnings.at(0), ContainsSubstring("'2' on line 2"));

  CHECK_THROWS_WITH(evidence_of(""), ContainsSubstring("empty"));
  CHECK_THROWS_WITH(evidence_of("2\n0 1\n"), ContainsSubstring("m.evid:2: the file ends"));
  CHECK_THROWS_WITH(evidence_of("1\n3 0"), ContainsSubstring("m.evid:2: the variable"));
  CHECK_THROWS_WITH(evidence_of("1\n0 2"), ContainsSubstring("the state of variable 0 is '2'"));
  CHECK_THROWS_WITH(evidence_of("2\n0 1\n0 0"),
                    ContainsSubstring("m.evid:3: variable 0 is given both"));
}

TEST_CASE("answers are in the competition's layout, and read back exactly") {
  const std::pair<UaiAnswer, std::string> cases[] = {
      {Labeling{1, 0, 2}, "MAP\n3 1 0 2\n"},
      {Marginals{{1, 0}, {0.25, 0.75}, {1e-30, 0.1, 0.9}},
       "MAR\n3 2 1 0 2 0.25 0.75 3 1e-30 0.1 0.9\n"},
      {-1.0 / 3, "PR\n-0.3333333333333333\n"}};
  for (const auto& answer : cases) {
    CHECK(uai_answer_text(answer.first) == answer.second);
    CHECK(read_uai_answer(TextFile("a", answer.second), model_of(clean)) == answer.first);
  }
}

TEST_CASE("evidence for several samples is refused, even where it would pass for one") {
  for (const char* text : {"2\n1 0 1\n0\n", "2\n1 0 1\n1 2 2\n", "3 0 1 0 1 2 0 1 2 2"}) {
    CHECK_THROWS_WITH(evidence_of(text), ContainsSubstring("samples, but a run takes one"));
  }
  CHECK(evidence_of("2\n0 1\n1 0\n").evidence == Evidence{{0, 1}, {1, 0}});
  CHECK(evidence_of("2\n1 0\n2 0\n").evidence == Evidence{{1, 0}, {2, 0}});
}

TEST_CASE("an answer may have a sample count, and its last solution counts") {
  const auto answer_of = [](const std::string& text) {
    return read_uai_answer(TextFile("a", text), model_of(clean));
  };
  CHECK(answer_of("PR\n1\n") == UaiAnswer(1.0));
  CHECK(answer_of("PR\n1\n0.5\n") == UaiAnswer(0.5));
  CHECK(answer_of("PR\n1\n-BEGIN-\n1\n2\n-BEGIN-\n0.5\n") == UaiAnswer(0.5));
  CHECK(answer_of("MPE\n1\n3 0 0 0\n-BEGIN-\n1\n3 1 0 2\n") == UaiAnswer(Labeling{1, 0, 2}));
  CHECK(answer_of("MAR\n1\n3 2 1 0 2 0 1 3 0 0 1") ==
        UaiAnswer(Marginals{{1, 0}, {0, 1}, {0, 0, 1}}));
  CHECK_THROWS_WITH(answer_of("PR\n2\n0.5\n0.7\n"), ContainsSubstring("number of samples is '2'"));
}
