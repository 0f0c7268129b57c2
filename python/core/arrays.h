#pragma once

#include <nanobind/ndarray.h>
#include <normprod/jobs/denoise.h>
#include <normprod/jobs/solve.h>

#include <list>
#include <map>
#include <memory>
#include <string>

// Between NumPy's arrays and the library's. Only `Output::to_numpy` needs the GIL.

namespace normprod::python {

namespace nb = nanobind;

using Array = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

/// A call's arrays, by their options' declared names. One that was not given comes out empty.
class Inputs {
 public:
  explicit Inputs(std::map<std::string, Array> arrays) : arrays_(std::move(arrays)) {}

  /// From planes × height × width × channels. Grey ones are viewed, and RGB becomes BGR.
  jobs::Stack stack(const char* name) const;
  cv::Mat image(const char* name) const;
  /// Viewed, unless a narrower type holds them exactly. They live as long as this does.
  jobs::ArrayView numbers(const char* name);

 private:
  std::map<std::string, Array> arrays_;
  std::list<Numbers> narrowed_;
};

/// A result, which NumPy takes over without a copy.
class Output {
 public:
  /// Height × width, and × channels if it has several.
  Output(const cv::Mat& image);

  template <class T>
  Output(std::shared_ptr<const void> owner, const T* numbers, Shape shape)
      : owner_(std::move(owner)),
        numbers_(numbers),
        shape_(std::move(shape)),
        type_(nb::dtype<T>()) {}

  template <class T>
  Output(std::vector<T> numbers) : shape_{numbers.size()}, type_(nb::dtype<T>()) {
    const auto owner = std::make_shared<std::vector<T>>(std::move(numbers));
    owner_ = owner;
    numbers_ = owner->data();
  }

  nb::object to_numpy() const;

 private:
  std::shared_ptr<const void> owner_;
  const void* numbers_ = nullptr;
  Shape shape_;
  nb::dlpack::dtype type_;
};

using Outputs = std::map<std::string, Output>;

}  // namespace normprod::python
