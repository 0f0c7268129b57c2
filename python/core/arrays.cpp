#include "arrays.h"

#include <fmt/core.h>
#include <normprod/core/errors.h>
#include <normprod/io/image.h>
#include <normprod/io/limits.h>

#include <algorithm>

namespace normprod::python {
namespace {

struct Depth {
  int opencv;
  nb::dlpack::dtype numpy;
};

constexpr std::array<Depth, 4> depths{{{CV_8U, nb::dtype<std::uint8_t>()},
                                       {CV_16U, nb::dtype<std::uint16_t>()},
                                       {CV_32S, nb::dtype<std::int32_t>()},
                                       {CV_32F, nb::dtype<float>()}}};

template <class Key>
const Depth& depth_with(Key Depth::*key, Key value) {
  return depths.at(std::ranges::find(depths, value, key) - depths.begin());
}

char kind_of(const Array& array) {
  const auto code = nb::dlpack::dtype_code{array.dtype().code};
  return code == nb::dlpack::dtype_code::Float ? 'f'
         : code == nb::dlpack::dtype_code::Int ? 'i'
                                               : 'u';
}

template <class T>
NumbersView view_as(const Array& array) {
  return std::span(static_cast<const T*>(array.data()), array.size());
}

NumbersView view_of(const Array& array) {
  if (array.itemsize() == 1) return view_as<std::uint8_t>(array);
  if (array.itemsize() == 2) return view_as<std::uint16_t>(array);
  return array.itemsize() == 4 ? view_as<float>(array) : view_as<double>(array);
}

}  // namespace

jobs::Stack Inputs::stack(const char* name) const {
  if (!arrays_.contains(name)) return {};
  const Array& array = arrays_.at(name);
  const std::int64_t* shape = array.shape_ptr();
  if (shape[0] > limits::image_planes || std::max(shape[1], shape[2]) > limits::image_side ||
      shape[0] * shape[1] * shape[2] > limits::pixels) {
    throw InvalidInput(
        name,
        fmt::format("it is past the limits of {} planes, {} pixels a side and {} megapixels in all",
                    limits::image_planes, limits::image_side, limits::pixels / 1'000'000));
  }
  const int type = CV_MAKETYPE(depth_with(&Depth::numpy, array.dtype()).opencv, shape[3]);
  auto* const first = static_cast<std::byte*>(const_cast<void*>(array.data()));
  jobs::Stack planes;
  for (std::int64_t k = 0; k < shape[0]; ++k) {
    planes.push_back(swap_red_and_blue(
        cv::Mat(shape[1], shape[2], type, first + k * (array.nbytes() / shape[0]))));
  }
  return planes;
}

cv::Mat Inputs::image(const char* name) const {
  const jobs::Stack planes = stack(name);
  if (planes.size() > 1) {
    throw InvalidInput(name,
                       "it must be height × width, or height × width × 1 to 4 channels; move the "
                       "channels to the last axis");
  }
  return planes.empty() ? cv::Mat() : planes[0];
}

jobs::ArrayView Inputs::numbers(const char* name) try {
  if (!arrays_.contains(name)) return {};
  const Array& array = arrays_.at(name);
  const Shape shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
  std::optional<Numbers> narrower =
      narrowed(kind_of(array), array.itemsize(),
               {static_cast<const std::byte*>(array.data()), array.nbytes()});
  return {shape, narrower ? narrowed_.emplace_back(std::move(*narrower)) : view_of(array)};
} catch (const std::invalid_argument& error) {
  throw InvalidInput(name, error.what());
}

Output::Output(const cv::Mat& image) : type_(depth_with(&Depth::opencv, image.depth()).numpy) {
  const bool views_an_input = image.u == nullptr;
  const auto owner =
      std::make_shared<cv::Mat>(views_an_input || !image.isContinuous() ? image.clone() : image);
  owner_ = owner;
  numbers_ = owner->data;
  shape_.assign(image.size.p, image.size.p + image.dims);
  if (image.channels() > 1) shape_.push_back(image.channels());
}

nb::object Output::to_numpy() const {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule owner(new Owner(owner_),
                          [](void* held) noexcept { delete static_cast<Owner*>(held); });
  return nb::ndarray<nb::numpy>(const_cast<void*>(numbers_), shape_.size(), shape_.data(), owner,
                                nullptr, type_)
      .cast();
}

}  // namespace normprod::python
