#pragma once

#include <nanobind/nanobind.h>

namespace normprod::python {

void bind_factor_graph(nanobind::module_& module);

}  // namespace normprod::python
