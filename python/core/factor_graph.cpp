#include "factor_graph.h"

#include "process.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>
#include <normprod/core/require.h>
#include <normprod/io/uai.h>

#include <algorithm>

namespace normprod::python {
namespace {

namespace nb = nanobind;
using Table = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
/// The variables' sizes; each factor's order and then its variables; and all the tables.
using State = std::pair<std::pair<std::vector<int>, std::vector<int>>, std::vector<double>>;

int add_factor(FactorGraph& graph, const std::vector<int>& scope, const Table& table) {
  const std::span energies(table.data(), table.size());
  graph.validate_factor(scope, energies);
  const auto size = [&](int variable) { return graph.size(variable); };
  require(table.ndim() <= 1 ||
              std::ranges::equal(scope, std::span(table.shape_ptr(), table.ndim()), {}, size),
          "energies must be flat, or have an axis for each variable, in their order");
  return graph.add_factor(scope, energies);
}

State state_of(const FactorGraph& graph) {
  std::vector<int> scopes;
  for (int factor = 0; factor < graph.factor_count(); ++factor) {
    const std::span scope = graph.scope(factor);
    scopes.push_back(static_cast<int>(scope.size()));
    scopes.insert(scopes.end(), scope.begin(), scope.end());
  }
  return {{graph.sizes(), scopes}, {graph.all_energies().begin(), graph.all_energies().end()}};
}

void restore(FactorGraph& place, const State& state) {
  FactorGraph graph(state.first.first);
  std::span energies(state.second);
  for (std::span scopes(state.first.second); !scopes.empty();
       scopes = scopes.subspan(1 + scopes[0])) {
    const std::span scope = scopes.subspan(1, scopes[0]);
    const int factor = graph.add_factor(scope, energies.first(graph.table_size(scope)));
    energies = energies.subspan(graph.table_size(factor));
  }
  new (&place) FactorGraph(std::move(graph));
}

}  // namespace

void bind_factor_graph(nb::module_& module) {
  nb::class_<FactorGraph>(module, "FactorGraph")
      .def(nb::init<std::vector<int>>())
      .def("add_factor", add_factor)
      .def_prop_ro("sizes", &FactorGraph::sizes)
      .def_prop_ro("factor_count", &FactorGraph::factor_count)
      .def("__getstate__", state_of)
      .def("__setstate__", restore);
  module.def("read_uai", [](const Path& path) {
    const RunningJob counted;
    const nb::gil_scoped_release no_gil;
    return read_uai_model(TextFile(path));
  });
}

}  // namespace normprod::python
