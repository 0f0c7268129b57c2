#include "catch.h"
#include "scratch_folder.h"

#include <normprod/io/output_files.h>
#include <normprod/io/text_file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace normprod;
namespace fs = std::filesystem;

TEST_CASE("text reads the same whatever its line ends and byte-order mark") {
  const std::string bytes = GENERATE("a b\n\n c#d # e\n",
                                     "\xEF\xBB\xBF"
                                     "a b\r\n\r\n\tc#d\t# e\r\n",
                                     "a b\r# only a comment\rc#d");
  const TextFile file("list.txt", bytes);
  const auto lines = file.lines();
  REQUIRE(lines.size() == 2);
  CHECK(lines[0].text == "a b");
  CHECK(lines[1].text == "c#d");
  CHECK(lines[1].number == 3);
  CHECK_THROWS_WITH(file.fail(lines[1].text, "why"), "list.txt:3: why");
  CHECK(file.line_of(file.text().substr(file.text().size())) == 3);
}

TEST_CASE("what is not UTF-8 text is refused by name") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(TextFile("a.ini", "\xFF\xFEx"), ContainsSubstring("UTF-16"));
  CHECK_THROWS_WITH(TextFile("a.ini", std::string("a\0b", 3)), ContainsSubstring("zero bytes"));
  CHECK_THROWS_WITH(TextFile(folder / "none"), ContainsSubstring("none: cannot read it"));
  CHECK_THROWS_WITH(TextFile(folder.path()), ContainsSubstring("folder"));
}

TEST_CASE("a number is the whole word or nothing") {
  CHECK(parse_number("+1.5e1") == 15);
  CHECK(parse_integer("-12") == -12);
  for (const char* word : {"", "1,5", "1x", "+-1", " 1", "1e999"}) CHECK_FALSE(parse_number(word));
  CHECK_FALSE(parse_integer("1.0"));
}

TEST_CASE("quoted text cannot drive a terminal, or fill it") {
  CHECK(in_quotes("a\x1b[2J") == "'a\\x1b[2J'");
  CHECK(in_quotes(std::string(1000, 'x')).size() < 80);
}

TEST_CASE("outputs appear together, and only on commit") {
  const ScratchFolder folder;
  folder.write("old", "kept");
  const bool commits = GENERATE(false, true);
  {
    OutputFiles files;
    files.add(folder / "old", "re", "placed");
    files.add(folder / "new", "made");
    CHECK(folder.read("old") == "kept");
    CHECK_THROWS_WITH(files.add(folder / "no/where", ""), ContainsSubstring("no folder"));
    if (commits) files.commit();
  }
  CHECK(folder.read("old") == (commits ? "replaced" : "kept"));
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == (commits ? 2 : 1));
}

TEST_CASE("an output keeps its links and its permissions") {
  const ScratchFolder folder;
  constexpr auto only_mine = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("private", "old"), only_mine);
  fs::create_symlink("private", folder / "link");
  OutputFiles files;
  files.add(folder / "link", "new");
  files.commit();
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(folder.read("private") == "new");
  CHECK(fs::status(folder / "private").permissions() == only_mine);
}

TEST_CASE("a replaced file keeps its group") {
  // Root may choose any group, and others one of their own.
  std::vector<gid_t> groups(getgroups(0, nullptr));
  groups.resize(getgroups(static_cast<int>(groups.size()), groups.data()));
  const gid_t group = geteuid() == 0 ? 4321 : groups.empty() ? getegid() : groups.back();
  const ScratchFolder folder;
  const Path path = folder.write("shared", "old");
  REQUIRE(chown(path.c_str(), geteuid(), group) == 0);
  OutputFiles files;
  files.add(path, "new");
  files.commit();
  struct stat status {};
  REQUIRE(stat(path.c_str(), &status) == 0);
  CHECK(status.st_gid == group);
}

TEST_CASE("one file is known under its several names") {
  const ScratchFolder folder;
  fs::create_hard_link(folder.write("a", ""), folder / "hard");
  fs::create_symlink("unborn", folder / "soft");
  CHECK(same_file(folder / "a", folder / "hard"));
  CHECK(same_file(folder / "./unborn", folder / "soft"));
  CHECK_FALSE(same_file(folder / "a", folder / "b"));
}
