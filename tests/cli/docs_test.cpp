// Runs the commands in the README, the docs and the help, on the sample inputs.

#include "catch.h"
#include "program.h"

#include <normprod/io/text_file.h>

namespace {

namespace fs = std::filesystem;

/// These build the project or time it. CI is what runs them.
bool is_left_to_ci(std::string_view line) {
  return line.starts_with("tests/run") || line.starts_with("tests/fuzz/run") ||
         line.starts_with("samples/run") || line.starts_with(".ci/") ||
         line.starts_with("build/normprod_bench");
}

/// The page's `sh` blocks, joined.
std::string script_of(const fs::path& page) {
  std::istringstream lines(std::string(normprod::TextFile(page).text()));
  std::string script;
  bool inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (const std::string_view bare = normprod::trimmed(line); bare.starts_with("```")) {
      inside = bare == "```sh";
    } else if (inside && !is_left_to_ci(bare)) {
      script += line + '\n';
    }
  }
  return script;
}

void check_script(const std::string& script) {
  const UserFolder folder;
  fs::create_symlink(NORMPROD_BUILD_DIR, folder / "build");
  for (const char* name : {"config", "samples"}) {
    if (!folder.has(name)) fs::create_symlink(fs::path(NORMPROD_SOURCE_DIR) / name, folder / name);
  }
  const UserFolder::Run run = folder.shell("set -x\n" + script);
  INFO(run.err);
  CHECK(run.status == 0);
}

}  // namespace

TEST_CASE("every command in the docs works") {
  const fs::path root = NORMPROD_SOURCE_DIR;
  std::vector<fs::path> pages{root / "README.md"};
  pages.insert(pages.end(), fs::directory_iterator(root / "docs"), {});
  for (const fs::path& page : pages) {
    if (page.extension() != ".md") continue;
    DYNAMIC_SECTION(page.filename().string()) { check_script(script_of(page)); }
  }
}

TEST_CASE("every example in the help works") {
  check_script(R"(for command in stereo denoise solve compare; do
  normprod $command --help | grep '^  normprod ' >examples
  source examples
done)");
}
