// libFuzzer's entry points. tests/fuzz/run starts this as: fuzzer --parser=NAME CORPUS [flags]

#include "parsers.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace {
Parser chosen;
}

/// Puts the parser's seeds into the corpus. Without a parser, lists them.
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  for (const Parser& parser : all_parsers()) {
    if (*count < 3) std::puts(parser.name.c_str());
    if (*count >= 3 && (*words)[1] == "--parser=" + parser.name) chosen = parser;
  }
  if (!chosen.parse) std::exit(*count < 3 ? 0 : 2);
  for (std::size_t k = 0; k < chosen.seeds.size(); ++k) {
    std::ofstream(std::filesystem::path((*words)[2]) / std::to_string(k)) << chosen.seeds[k];
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  chosen.accepts({reinterpret_cast<const char*>(bytes), count});
  return 0;
}
