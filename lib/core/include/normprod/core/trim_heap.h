#pragma once

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace normprod {

/// For between the tiles of a job. The heap keeps freed blocks, and aligned ones fit the next
/// tile's so badly that it would grow.
inline void trim_heap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace normprod
