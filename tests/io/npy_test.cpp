#include "catch.h"
#include "scratch_folder.h"

#include <fmt/core.h>
#include <normprod/io/npy.h>

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace normprod;

namespace {

struct Layout {
  std::string type;
  std::string shape;
  bool fortran = false;
  char version = 1;
};

/// Follows NumPy's description of the format, and shares no code with the reader.
template <class T>
NpyArray through_file(const Layout& layout, const std::vector<T>& values) {
  const std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", layout.type,
                  layout.fortran ? "True" : "False", layout.shape);
  std::string bytes = std::string("\x93NUMPY") + layout.version + '\0';
  bytes += static_cast<char>(dictionary.size());
  bytes.append(layout.version == 1 ? 1 : 3, '\0') += dictionary;
  for (const T& value : values) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    if (layout.type[0] == '>') std::reverse(bytes.end() - sizeof value, bytes.end());
  }
  return read_npy(ScratchFolder().write("a.npy", bytes));
}

std::vector<double> values_of(const NpyArray& array) {
  return std::visit([](auto& all) { return std::vector<double>(all.begin(), all.end()); },
                    array.numbers);
}

template <class Stored, class T>
bool is_read_as(const std::string& type, T last) {
  // The odd value comes after several blocks that would have fitted a byte.
  std::vector<T> values(300'000, 7);
  values.back() = last;
  const NpyArray array = through_file({type, "(300000,)"}, values);
  return std::holds_alternative<Buffer<Stored>>(array.numbers) &&
         values_of(array) == std::vector<double>(values.begin(), values.end());
}

}  // namespace

TEMPLATE_TEST_CASE("every real type reads, in each byte order and header version", "", std::int8_t,
                   std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                   std::uint32_t, std::uint64_t, float, double) {
  const char kind = std::is_floating_point_v<TestType> ? 'f'
                    : std::is_signed_v<TestType>       ? 'i'
                                                       : 'u';
  const std::vector<TestType> values{0, 1, 100, static_cast<TestType>(kind == 'u' ? 200 : -5)};
  for (const char order : {'<', '>'}) {
    for (const char version : {1, 2, 3}) {
      const std::string type = fmt::format("{}{}{}", order, kind, sizeof(TestType));
      const NpyArray array = through_file({type, "(2, 2)", false, version}, values);
      CHECK(array.shape == Shape{2, 2});
      CHECK(values_of(array) == std::vector<double>(values.begin(), values.end()));
    }
  }
}

TEST_CASE("bool, half and long double read too") {
  using Values = std::vector<double>;
  CHECK(values_of(through_file<char>({"|b1", "(2,)"}, {1, 0})) == Values{1, 0});
  CHECK(values_of(through_file<std::uint16_t>({"<f2", "(2,)"}, {0x3E00, 0xC000})) ==
        Values{1.5, -2});
  CHECK(values_of(through_file<long double>({"<f16", "(2,)"}, {0.1L, 2})) == Values{0.1, 2});
}

TEST_CASE("numbers take the narrowest type that holds them all") {
  CHECK(is_read_as<std::uint8_t>("<i4", 255));
  CHECK(is_read_as<std::uint16_t>("<i4", 256));
  CHECK(is_read_as<float>("<i4", 65536));
  CHECK(is_read_as<float>("<i4", -1));
  CHECK(is_read_as<double>("<i4", 16'777'217));
  CHECK(is_read_as<std::uint16_t>("<f8", 65535.0));
  CHECK(is_read_as<float>("<f8", 0.5));
  CHECK(is_read_as<float>("<f4", INFINITY));
  CHECK(is_read_as<double>("<f8", 0.1));
  CHECK(is_read_as<double>("<f8", 1e300));
  CHECK(std::isnan(values_of(through_file<float>({"<f4", "(1,)"}, {NAN})).front()));
}

TEST_CASE("Fortran order comes back in C order") {
  std::vector<int> stored(2 * 3 * 4 * 5);
  std::iota(stored.begin(), stored.end(), 0);
  const auto values = values_of(through_file({"<i4", "(2, 3, 4, 5)", true}, stored));
  for (int at = 0; at < std::ssize(values); ++at) {
    const int place = at / 60 + 2 * (at / 20 % 3) + 6 * (at / 5 % 4) + 24 * (at % 5);
    CHECK(values[at] == place);
  }
}

TEST_CASE("an array that cannot be used is refused with the cause") {
  const auto read = [](const std::string& type, const std::string& shape) {
    through_file<std::int64_t>({type, shape}, {(std::int64_t{1} << 53) + 1});
  };
  CHECK_THROWS_WITH(read("<i8", "(2,)"), ContainsSubstring("a.npy: the file is truncated"));
  CHECK_THROWS_WITH(read("<i8", "(4294967296, 4294967296)"), ContainsSubstring("truncated"));
  CHECK_THROWS_WITH(read("<i8", "(0, 3)"), ContainsSubstring("empty"));
  CHECK_THROWS_WITH(read("<i8", "(-1,)"), ContainsSubstring("shape"));
  CHECK_THROWS_WITH(read("<c8", "(1,)"), ContainsSubstring("'<c8'"));
  CHECK_THROWS_WITH(read("<i8", "(1,)"), ContainsSubstring("2^53"));
}

TEST_CASE("a written array has NumPy's header") {
  const ScratchFolder folder;
  OutputFiles files;
  write_npy(files, folder / "a.npy", {1, 2}, std::vector<std::int32_t>{-1, 2});
  files.commit();
  std::string header("\x93NUMPY\1\0v\0{'descr': '<i4', 'fortran_order': False, 'shape': (1, 2), }",
                     69);
  header.resize(127, ' ');
  CHECK(folder.read("a.npy") == header + std::string("\n\xFF\xFF\xFF\xFF\2\0\0\0", 9));
}
