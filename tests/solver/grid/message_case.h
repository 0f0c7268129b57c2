#pragma once

#include <normprod/model/grid_mrf.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace normprod::grid {

/// One message in each lane, and its definition in labels² steps.
struct MessageCase {
  struct Lane {
    int weight = 0;
    int shift = 0;
    std::vector<int> source;
    std::vector<double> out;
  };

  int labels = 1;
  Penalty penalty = Penalty::linear;
  int truncation = 1;
  int max_shift = 0;
  int max_weight = 0;
  double temperature = 0;
  bool rough = false;
  bool expectation = false;
  std::vector<Lane> lanes;

  /// Sources and edge costs stay within `range`.
  static MessageCase random(std::mt19937& random, int labels, int range) {
    const auto up_to = [&](int most) { return std::uniform_int_distribution(0, most)(random); };
    MessageCase test{.labels = labels, .penalty = static_cast<Penalty>(up_to(2))};
    test.max_shift = up_to(1) * up_to(labels + 5);
    const int reach = 1 + up_to(up_to(labels + 5));
    if (test.penalty == Penalty::linear) test.truncation = reach;
    if (test.penalty == Penalty::quadratic) test.truncation = reach * reach - up_to(reach - 1);
    test.max_weight = range / test.truncation;
    test.lanes.resize(32);
    for (Lane& lane : test.lanes) {
      lane.weight = up_to(test.max_weight);
      lane.shift = up_to(2 * test.max_shift) - test.max_shift;
      for (int k = 0; k < labels; ++k) lane.source.push_back(up_to(range) - range / 2);
    }
    return test;
  }

  int radius() const {
    const Smoothness unit{penalty, 1, 1.0 * truncation};
    int jump = 0;
    while (jump < labels - 1 + max_shift && unit.cost(jump + 1) < truncation) ++jump;
    return jump;
  }

  double definition(const Lane& lane, int label) const {
    const Smoothness smoothness{penalty, 1.0 * lane.weight, 1.0 * truncation};
    const auto edge_cost = [&](int k) { return smoothness.cost(label + lane.shift - k); };
    double least = INFINITY;
    for (int k = 0; k < labels; ++k) least = std::min(least, lane.source[k] + edge_cost(k));
    const double lowest_source = *std::ranges::min_element(lane.source);
    if (temperature == 0) return least - lowest_source;
    double mass = 0;
    double moment = 0;
    for (int k = 0; k < labels; ++k) {
      const double term = std::exp((least - lane.source[k] - edge_cost(k)) / temperature);
      mass += term;
      moment += term * edge_cost(k);
    }
    return expectation ? moment / mass : least - temperature * std::log(mass) - lowest_source;
  }

  double largest_error() const {
    double largest = 0;
    for (const Lane& lane : lanes) {
      for (int label = 0; label < labels; ++label) {
        const double error = std::abs(lane.out.at(label) - definition(lane, label));
        if (std::isnan(error)) return error;
        largest = std::max(largest, error);
      }
    }
    return largest;
  }
};

}  // namespace normprod::grid
