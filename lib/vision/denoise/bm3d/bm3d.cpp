#include "denoise/bm3d/bm3d.h"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <atomic>

#include "denoise/bm3d/group_shrinkage.h"

namespace normprod::denoising {
namespace {

/// Patches may reach this far into the image's mirror image.
constexpr int mirrored = patch_side;
constexpr int margin = mirrored + largest_radius;

/// The least side of a task, in references. Tasks two apart then never write to one pixel.
constexpr int task_side = 16;
static_assert(task_side * lattice_step >= 2 * largest_radius + patch_side + lattice_step);

/// Any first 2, 4, 8 or 16 of these shifts are spread evenly.
cv::Point lattice_shift(int index) {
  const auto bit = [index](int k) { return (index >> k) & 1; };
  return {2 * bit(0) + bit(2), 2 * (bit(0) ^ bit(1)) + (bit(2) ^ bit(3))};
}

cv::Mat1f with_margin(const cv::Mat1f& plane) {
  // For each padded row or column, the one that it repeats, or −1.
  const auto sources = [](int length) {
    std::vector<int> source(length + 2 * margin, -1);
    for (int at = -mirrored; at < length + mirrored; ++at) {
      source[margin + at] = cv::borderInterpolate(at, length, cv::BORDER_REFLECT);
    }
    return source;
  };
  const std::vector<int> rows = sources(plane.rows);
  const std::vector<int> columns = sources(plane.cols);
  return plane_of(plane.size() + cv::Size(2 * margin, 2 * margin), [&](int y, int x) {
    return rows[y] < 0 || columns[x] < 0 ? unmatchable : plane(rows[y], columns[x]);
  });
}

struct Scratch {
  std::vector<PatchGroup> groups;
  ShrinkageScratch shrinkage;
};

/// Filters the patches of one rectangle of the lattice.
void run_task(cv::Rect references, const Bm3dPass& pass, std::span<Shrinkage> planes,
              Scratch& scratch) {
  const cv::Point first =
      (references.tl() - cv::Point(1, 1)) * lattice_step + cv::Point(margin, margin);
  const cv::Mat1f& guide = planes[0].pilot.empty() ? planes[0].noisy : planes[0].pilot;
  scratch.groups.clear();
  for (int lattice = 0; lattice < pass.lattices; ++lattice) {
    match_patches(guide, first - lattice_shift(pass.first_lattice + lattice), references.size(),
                  pass.search, scratch.groups);
  }
  cv::Point least = scratch.groups[0].corners[0];
  cv::Point most = least;
  for (const PatchGroup& group : scratch.groups) {
    for (const cv::Point& corner : std::span(group.corners).first(group.size)) {
      least = {std::min(least.x, corner.x), std::min(least.y, corner.y)};
      most = {std::max(most.x, corner.x), std::max(most.y, corner.y)};
    }
  }
  for (Shrinkage& plane : planes) {
    shrink_groups(scratch.groups, {least, most + cv::Point(1, 1)}, plane, scratch.shrinkage);
  }
}

}  // namespace

Planes bm3d_pass(const Planes& noisy, const Planes& pilot, const Bm3dPass& pass,
                 const Progress& progress) {
  const Planes& fallback = pilot.empty() ? noisy : pilot;
  if (progress.stopped()) return fallback;

  std::vector<Shrinkage> planes(noisy.size());
  tbb::parallel_for(std::size_t{0}, planes.size(), [&](std::size_t c) {
    Shrinkage& plane = planes[c];
    plane.noisy = with_margin(noisy[c]);
    if (!pilot.empty()) plane.pilot = with_margin(pilot[c]);
    plane.variance = pass.variance;
    plane.sum = constant_plane(plane.noisy.size(), 0);
    plane.weight = constant_plane(plane.noisy.size(), 0);
  });

  const cv::Size lattice((noisy[0].cols - 1) / lattice_step + 2,
                         (noisy[0].rows - 1) / lattice_step + 2);
  const cv::Size tasks(std::max(1, lattice.width / task_side),
                       std::max(1, lattice.height / task_side));
  const auto corner = [&](int column, int row) {
    return cv::Point(std::int64_t{lattice.width} * column / tasks.width,
                     std::int64_t{lattice.height} * row / tasks.height);
  };
  tbb::enumerable_thread_specific<Scratch> scratch;
  std::atomic<int> begun = 0;
  // Four rounds, like the colours of a map, fix the order of every sum.
  for (const cv::Point round : {cv::Point(0, 0), {1, 0}, {0, 1}, {1, 1}}) {
    const int columns = (tasks.width + 1 - round.x) / 2;
    const int rows = (tasks.height + 1 - round.y) / 2;
    tbb::parallel_for(0, columns * rows, [&](int task) {
      if (!progress.advance(1.0 * begun++ / tasks.area())) return;
      const int column = 2 * (task % columns) + round.x;
      const int row = 2 * (task / columns) + round.y;
      run_task({corner(column, row), corner(column + 1, row + 1)}, pass, planes, scratch.local());
    });
  }

  const cv::Rect image({margin, margin}, noisy[0].size());
  return planes_of(planes.size(), [&](std::size_t c) {
    const cv::Mat1f sum = planes[c].sum(image);
    const cv::Mat1f weight =
        filtered(planes[c].weight, cv::Mat(patch_window), patch_side - 1)(image);
    return plane_of(image.size(), [&](int y, int x) {
      return weight(y, x) > 0 ? sum(y, x) / weight(y, x) : fallback[c](y, x);
    });
  });
}

}  // namespace normprod::denoising
