#include "parsers.h"

#include "catch.h"

#include <random>

TEST_CASE("every parser takes its seeds, and reads or cleanly refuses damaged ones") {
  std::mt19937 random(1);
  for (const Parser& parser : all_parsers()) {
    int refused = 0;
    for (const std::string& seed : parser.seeds) {
      CAPTURE(parser.name, seed);
      REQUIRE_NOTHROW(parser.parse(seed));
      for (std::size_t at = 0; at < seed.size(); ++at) {
        std::string changed = seed;
        changed[at] = static_cast<char>(random());
        CAPTURE(at);
        CHECK_NOTHROW(refused += !parser.accepts(seed.substr(0, at)) + !parser.accepts(changed));
      }
    }
    CHECK(refused > 0);
  }
}
