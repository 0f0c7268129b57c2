// normprod._core. What users call is the package around it.

#include "call.h"
#include "factor_graph.h"
#include "fork.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <normprod/io/image.h>

#include <algorithm>

namespace normprod::python {
namespace {

using namespace nb::literals;
using jobs::Option;

/// In the order of `Option::value`.
constexpr std::array kinds{"flag", "number", "integer", "choice", "size", "text", "input", "output"};
static_assert(kinds.size() == std::variant_size_v<decltype(Option::value)>);

void bind_options(nb::module_& module) {
  nb::class_<Option>(module, "Option")
      .def_ro("name", &Option::name)
      .def_ro("placeholder", &Option::placeholder)
      .def_ro("help", &Option::help)
      .def_prop_ro("kind", [](const Option& option) { return kinds.at(option.value.index()); })
      .def_prop_ro("choices", [](const Option& option) {
        const auto* choice = std::get_if<jobs::takes::Choice>(&option.value);
        return choice != nullptr ? choice->words : std::vector<std::string>();
      });
  module.def("options_of", [](const std::string& job) { return vocabulary_of(job).options; });
}

template <class T>
nb::bytes bytes_of(const Buffer<T>& numbers) {
  return nb::bytes(numbers.data(), numbers.size() * sizeof(T));
}

template <class T>
Buffer<T> buffer_of(const nb::bytes& bytes) {
  Buffer<T> numbers(bytes.size() / sizeof(T));
  std::copy_n(bytes.c_str(), numbers.size() * sizeof(T), reinterpret_cast<char*>(numbers.data()));
  return numbers;
}

void bind_warm_start(nb::module_& module) {
  using State = std::tuple<nb::bytes, double, int, nb::bytes>;
  nb::class_<DualState>(module, "WarmStart",
                        "Carries a grid's solver from one call of `solve` to the next, on as many pixels.\n\n"
                        "It begins empty. Each call that is given it starts from it, and leaves its own end in it.")
      .def(nb::init<>())
      .def("__getstate__",
           [](const DualState& dual) {
             return State(bytes_of(dual.shares), dual.units, dual.labels, bytes_of(dual.first_labels));
           })
      .def("__setstate__", [](DualState& place, const State& state) {
        const auto& [shares, units, labels, first_labels] = state;
        new (&place) DualState{buffer_of<float>(shares), units, labels, buffer_of<std::int32_t>(first_labels)};
      });
}

void bind_calls(nb::module_& module) {
  // Its text is made only on request, which a short job would feel. It is pickled as that text.
  nb::class_<Report>(module, "Report")
      .def("__str__", json_report)
      .def("__reduce__", [](const Report& report) {
        return nb::make_tuple(nb::handle(reinterpret_cast<PyObject*>(&PyUnicode_Type)), nb::make_tuple(json_report(report)));
      });
  nb::class_<Call>(module, "Call")
      .def(nb::init<const std::string&, bool, const Call::Words&, std::map<std::string, Array>,
                    const FactorGraph*, DualState*, nb::object>(),
           "job"_a, "compares"_a, "words"_a, "arrays"_a, "graph"_a.none(), "warm_start"_a.none(), "listener"_a.none())
      .def("run", &Call::run, nb::sig("def run(self, page: bool, /) -> dict[str, typing.Any]"))
      .def("compare", &Call::compare, nb::sig("def compare(self) -> dict[str, typing.Any]"));
}

void save(const Path& path, std::string_view bytes) {
  OutputFiles files;
  files.add(path, bytes);
  files.commit();
}

void bind_files(nb::module_& module) {
  const nb::exception<FileError> error(module, "FileError",
                                       nb::make_tuple(nb::handle(PyExc_OSError), nb::handle(PyExc_ValueError)));
  module.def("save_text", [](const Path& path, const std::string& text) { save(path, text); });
  module.def("save_image", [](const Path& path, const Array& image) {
    save(path, encode_image(path, Inputs({{"image", image}}).image("image")));
  });
}

}  // namespace
}  // namespace normprod::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): the macro's.
  using namespace normprod::python;
  module.attr("version") = NORMPROD_VERSION;
  bind_options(module);
  bind_factor_graph(module);
  bind_warm_start(module);
  bind_calls(module);
  bind_files(module);
  nb::module_::import_("os").attr("register_at_fork")(
      "before"_a = nb::cpp_function(before_fork),
      "after_in_parent"_a = nb::cpp_function([] { after_fork(false); }),
      "after_in_child"_a = nb::cpp_function([] { after_fork(true); }));
}
