// normprod._core. What users call is the package around it.

#include "call.h"
#include "carried.h"
#include "factor_graph.h"
#include "process.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <normprod/io/image.h>

namespace normprod::python {
namespace {

using namespace nb::literals;
using jobs::Option;

/// In the order of `Option::value`.
constexpr std::array kinds{"flag", "number", "integer", "choice",
                           "size", "text",   "input",   "output"};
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

void bind_calls(nb::module_& module) {
  // Its text is made only on request, which a short job would feel. It is pickled as that text.
  nb::class_<Report>(module, "Report")
      .def("__str__", json_report)
      .def("__reduce__", [](const Report& report) {
        return nb::make_tuple(nb::handle(reinterpret_cast<PyObject*>(&PyUnicode_Type)),
                              nb::make_tuple(json_report(report)));
      });
  nb::class_<Call>(module, "Call")
      .def(nb::init<const std::string&, bool, const Call::Words&, std::map<std::string, Array>,
                    const FactorGraph*, DualState*, StereoSequence*, nb::object>(),
           "job"_a, "compares"_a, "words"_a, "arrays"_a, "graph"_a.none(), "warm_start"_a.none(),
           "sequence"_a.none(), "listener"_a.none())
      .def("run", &Call::run, nb::sig("def run(self, page: bool, /) -> dict[str, typing.Any]"))
      .def("compare", &Call::compare, nb::sig("def compare(self) -> dict[str, typing.Any]"));
}

void save(const Path& path, std::string_view bytes) {
  OutputFiles files;
  files.add(path, bytes);
  files.commit();
}

void bind_files(nb::module_& module) {
  const nb::exception<FileError> error(
      module, "FileError", nb::make_tuple(nb::handle(PyExc_OSError), nb::handle(PyExc_ValueError)));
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
  bind_carried(module);
  bind_calls(module);
  bind_files(module);
  watch_forks_and_exit();
}
