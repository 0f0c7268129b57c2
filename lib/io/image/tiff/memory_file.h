#pragma once

#include <tiffio.h>

#include <bit>
#include <string>
#include <string_view>

namespace normprod::codecs::tiff {

/// A libtiff handle on bytes in memory.
class MemoryFile {
 public:
  /// For reading.
  explicit MemoryFile(std::string_view input) : input_(input) { open("rm"); }
  /// For writing.
  MemoryFile(std::endian order, bool is_big);
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { TIFFClose(handle_); }

  operator TIFF*() const { return handle_; }
  std::string_view bytes() const { return input_.empty() ? output_ : input_; }

  template <class T>
  T field(ttag_t tag, T missing = 0) const {
    TIFFGetFieldDefaulted(handle_, tag, &missing);
    return missing;
  }

  /// Throws FormatError, with libtiff's latest complaint, unless it holds.
  void check(bool holds) const;

  /// Reads so many bytes further on than libtiff asks.
  void shift_reading(std::uint64_t bytes) { shift_ = bytes; }

 private:
  static MemoryFile& self(thandle_t handle) { return *static_cast<MemoryFile*>(handle); }
  static tmsize_t read(thandle_t handle, void* to, tmsize_t count);
  static tmsize_t write(thandle_t handle, void* from, tmsize_t count);
  static toff_t seek(thandle_t handle, toff_t offset, int from);
  static toff_t size(thandle_t handle) { return self(handle).bytes().size(); }
  void open(const std::string& mode);

  std::string_view input_;
  std::string output_;
  toff_t position_ = 0;
  toff_t shift_ = 0;
  char complaint_[200] = "its pixels cannot be decoded";
  TIFF* handle_ = nullptr;
};

}  // namespace normprod::codecs::tiff
