#pragma once

#include "stereo/cost/cost_volume.h"

#include <cstdint>
#include <vector>

namespace normprod::stereo {

/// What an earlier pass adds to the costs, laid out for vector loads across the labels.
class Guidance {
 public:
  /// The widest vector of bytes that may be read from a table.
  static constexpr int slack = 64;

  struct Node {
    /// The cost of lying away from the guide's plane, for each label.
    const std::uint8_t* pull;
    /// The most that a match costs which the other view cannot see.
    std::uint8_t hidden_cost;
  };

  Guidance(const Matching& matching, int labels);

  /// For each node of a row. Its labels start at `offsets`, or with none at the least shift.
  void describe_row(int row, const std::int32_t* offsets, std::vector<Node>& nodes) const;

  /// The disparities from the least shift on, squeezed into bytes that keep their order.
  const std::uint8_t* nearness() const { return nearness_.data(); }

  /// For each column of the other view: a match is hidden if its nearness is below `least`, and
  /// would itself hide what is seen there if it is above `most`.
  void visible_span(int row, std::uint8_t* least, std::uint8_t* most) const;

 private:
  std::uint8_t nearness_of(float disparity) const;

  const Matching& matching_;
  /// The labels, and how far to either side of them a plane still makes a difference.
  int span_;
  int table_size_;
  std::vector<std::uint8_t> pulls_;
  float nearness_scale_;
  std::vector<std::uint8_t> nearness_;
};

}  // namespace normprod::stereo
