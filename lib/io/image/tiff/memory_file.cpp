#include "image/tiff/memory_file.h"

#include "image/codecs.h"

#include <cstdio>

namespace normprod::codecs::tiff {

MemoryFile::MemoryFile(std::endian order, bool is_big) {
  open(std::string(order == std::endian::big ? "wb" : "wl") + (is_big ? "8" : ""));
}

void MemoryFile::check(bool holds) const {
  require<FormatError>(holds, "the TIFF is truncated or damaged: {}", complaint_);
}

tmsize_t MemoryFile::read(thandle_t handle, void* to, tmsize_t count) {
  MemoryFile& file = self(handle);
  const toff_t start = file.position_ + file.shift_;
  if (start >= file.bytes().size()) return 0;
  const std::size_t copied = file.bytes().copy(static_cast<char*>(to), count, start);
  file.position_ += copied;
  return static_cast<tmsize_t>(copied);
}

tmsize_t MemoryFile::write(thandle_t handle, void* from, tmsize_t count) {
  MemoryFile& file = self(handle);
  if (file.position_ > file.output_.size()) file.output_.resize(file.position_);
  file.output_.replace(file.position_, count, static_cast<char*>(from), count);
  file.position_ += count;
  return count;
}

toff_t MemoryFile::seek(thandle_t handle, toff_t offset, int from) {
  toff_t& position = self(handle).position_;
  return position = offset + (from == SEEK_CUR ? position : from == SEEK_END ? size(handle) : 0);
}

void MemoryFile::open(const std::string& mode) {
  const auto keep = [](TIFF*, void* stream, const char*, const char* format, va_list arguments) {
    std::vsnprintf(self(stream).complaint_, sizeof complaint_, format, arguments);
    return 1;
  };
  const auto ignore = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
  const auto close = [](thandle_t) { return 0; };
  TIFFOpenOptions* const options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, keep, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options, ignore, nullptr);
  handle_ = TIFFClientOpenExt("image", mode.c_str(), this, read, write, seek, close, size, nullptr,
                              nullptr, options);
  TIFFOpenOptionsFree(options);
  check(handle_ != nullptr);
}

}  // namespace normprod::codecs::tiff
