#pragma once

#include <nanobind/nanobind.h>

namespace normprod::python {

/// `WarmStart` and `Sequence`: what one call carries over to the next.
void bind_carried(nanobind::module_& module);

}  // namespace normprod::python
