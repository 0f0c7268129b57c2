#pragma once

#include "stereo/sides.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

namespace normprod::stereo {

/// Calls `work(first, end)` in parallel on bands that cover the rows. For work with scratch space.
template <class Work>
void for_bands(int rows, const Work& work) {
  constexpr int grain = 16;
  tbb::parallel_for(tbb::blocked_range<int>(0, rows, grain),
                    [&](const tbb::blocked_range<int>& band) { work(band.begin(), band.end()); });
}

template <class Work>
void for_rows(int rows, const Work& work) {
  for_bands(rows, [&](int first, int end) {
    for (int y = first; y < end; ++y) work(y);
  });
}

template <class Work>
void for_both_sides(const Work& work) {
  tbb::parallel_invoke([&] { work(left_side); }, [&] { work(right_side); });
}

}  // namespace normprod::stereo
