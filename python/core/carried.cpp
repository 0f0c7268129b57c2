#include "carried.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>
#include <normprod/solver/grid_solver.h>
#include <normprod/vision/stereo_sequence.h>

#include <algorithm>

namespace normprod::python {
namespace {

namespace nb = nanobind;

template <class Vector>
nb::bytes packed(const Vector& values) {
  return nb::bytes(values.data(), values.size() * sizeof values[0]);
}

template <class Vector>
Vector unpacked(const nb::bytes& bytes) {
  Vector values(bytes.size() / sizeof(typename Vector::value_type));
  std::copy_n(bytes.c_str(), values.size() * sizeof values[0],
              reinterpret_cast<char*>(values.data()));
  return values;
}

void bind_warm_start(nb::module_& module) {
  using State = std::tuple<nb::bytes, double, int, nb::bytes>;
  nb::class_<DualState>(
      module, "WarmStart",
      "Carries a grid's solver from one call of `solve` to the next, on as many pixels.\n\n"
      "It begins empty. Each call that is given it starts from it, and leaves its own end in it.")
      .def(nb::init<>())
      .def("__getstate__",
           [](const DualState& dual) {
             return State(packed(dual.shares), dual.units, dual.labels, packed(dual.first_labels));
           })
      .def("__setstate__", [](DualState& place, const State& state) {
        const auto& [shares, units, labels, first_labels] = state;
        new (&place) DualState{unpacked<Buffer<float>>(shares), units, labels,
                               unpacked<Buffer<std::int32_t>>(first_labels)};
      });
}

void bind_sequence(nb::module_& module) {
  using State = std::tuple<int, int, std::array<double, 6>, double, int, nb::bytes>;
  nb::class_<StereoSequence>(
      module, "Sequence",
      "Lets consecutive frames from one rig share their alignment and their range.\n\n"
      "It begins empty. Give it to the call of `stereo` for each frame, in their order.")
      .def(nb::init<>())
      .def("__getstate__",
           [](const StereoSequence& sequence) {
             const auto& [width, height, offset, share_matched, frames, ranges] = sequence;
             return State(width, height, offset, share_matched, frames, packed(ranges));
           })
      .def("__setstate__", [](StereoSequence& place, const State& state) {
        const auto& [width, height, offset, share_matched, frames, ranges] = state;
        new (&place)
            StereoSequence{width,         height, offset,
                           share_matched, frames, unpacked<std::vector<DisparityRange>>(ranges)};
      });
}

}  // namespace

void bind_carried(nb::module_& module) {
  bind_warm_start(module);
  bind_sequence(module);
}

}  // namespace normprod::python
