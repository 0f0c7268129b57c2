#pragma once

#include "image/codecs.h"
#include "image/tiff/directory.h"

#include <set>

// Between a page's tags and its `Metadata`.

namespace normprod::codecs::tiff {

/// Fills the page's metadata and `tiff_layout`. Returns the codes of the tags that cannot be
/// carried into another file, as they may hold offsets into this one.
std::set<int> read_metadata(Directory tags, const Dialect& dialect, Page& page);

/// The byte order in which the page's tags were read, and so must be written.
std::endian byte_order(const Page& page);

/// The page's metadata as tags, on top of its `tiff_layout`.
Directory tags_of(const Page& page, const Dialect& dialect, SampleType type);

}  // namespace normprod::codecs::tiff
