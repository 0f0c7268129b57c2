#pragma once

#include <normprod/core/buffer.h>

#include <cstddef>

namespace normprod {

/// Room for a temporary array, which stops allocating once it has grown.
class Scratch {
 public:
  /// Uninitialised, and valid until the next call.
  template <class T>
  T* take(std::size_t count) {
    if (bytes_.size() < count * sizeof(T)) {
      bytes_ = Buffer<std::byte>();  // Frees first, to keep the peak low.
      bytes_.resize(count * sizeof(T));
    }
    return reinterpret_cast<T*>(bytes_.data());
  }

 private:
  Buffer<std::byte> bytes_;
};

}  // namespace normprod
