#include "carried.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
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

using PackedDual = std::tuple<nb::bytes, double, int, nb::bytes>;

PackedDual packed(const DualState& dual) {
  return {packed(dual.shares), dual.units, dual.labels, packed(dual.first_labels)};
}

DualState unpacked(const PackedDual& state) {
  const auto& [shares, units, labels, first_labels] = state;
  return {unpacked<Buffer<float>>(shares), units, labels,
          unpacked<Buffer<std::int32_t>>(first_labels)};
}

/// Each image's rows, columns, type and bytes.
using PackedImages = std::vector<std::tuple<int, int, int, nb::bytes>>;

PackedImages packed(const std::vector<cv::Mat>& images) {
  PackedImages all;
  for (const cv::Mat& image : images) {
    all.emplace_back(image.rows, image.cols, image.type(),
                     nb::bytes(image.data, image.total() * image.elemSize()));
  }
  return all;
}

std::vector<cv::Mat> unpacked(const PackedImages& state) {
  std::vector<cv::Mat> images;
  for (const auto& [rows, columns, type, bytes] : state) {
    const cv::Mat& image = images.emplace_back(rows, columns, type);
    std::copy_n(bytes.c_str(), std::min(bytes.size(), image.total() * image.elemSize()),
                image.data);
  }
  return images;
}

void bind_warm_start(nb::module_& module) {
  nb::class_<DualState>(
      module, "WarmStart",
      "Carries a grid's solver from one call of `solve` to the next, on as many pixels.\n\n"
      "It begins empty. Each call that is given it starts from it, and leaves its own end in it.")
      .def(nb::init<>())
      .def("__getstate__", [](const DualState& dual) { return packed(dual); })
      .def("__setstate__", [](DualState& place, const PackedDual& state) {
        new (&place) DualState(unpacked(state));
      });
}

void bind_sequence(nb::module_& module) {
  using State = std::tuple<int, int, std::array<double, 6>, double, int, nb::bytes, PackedImages,
                           PackedImages, PackedDual>;
  nb::class_<StereoSequence>(
      module, "Sequence",
      "Lets consecutive frames from one rig share their alignment and their range, and keeps still "
      "what does not move.\n\n"
      "It begins empty. Give it to the call of `stereo` for each frame, in their order.")
      .def(nb::init<>())
      .def("__getstate__",
           [](const StereoSequence& sequence) {
             const auto& [width, height, offset, share_matched, frames, ranges, forecast, views,
                          dual] = sequence;
             return State(width, height, offset, share_matched, frames, packed(ranges),
                          packed(forecast), packed(views), packed(dual));
           })
      .def("__setstate__", [](StereoSequence& place, const State& state) {
        const auto& [width, height, offset, share_matched, frames, ranges, forecast, views, dual] =
            state;
        new (&place) StereoSequence{width,
                                    height,
                                    offset,
                                    share_matched,
                                    frames,
                                    unpacked<std::vector<DisparityRange>>(ranges),
                                    unpacked(forecast),
                                    unpacked(views),
                                    unpacked(dual)};
      });
}

}  // namespace

void bind_carried(nb::module_& module) {
  bind_warm_start(module);
  bind_sequence(module);
}

}  // namespace normprod::python
