// Each message kernel against its definition, in every kind of lanes and instruction set.

#include <random>
#include <vector>

#include "each_instruction_set.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/grid/messages_test.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "grid/messages/messages-inl.h"
#include "solver/grid/message_case.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

template <class V>
void send_in_lanes(MessageCase& test) {
  const MessageShape shape{.labels = test.labels,
                           .penalty = test.penalty,
                           .radius = test.radius(),
                           .max_shift = test.max_shift,
                           .max_weight = 1.0 * test.max_weight,
                           .max_cap = 1.0 * test.max_weight * test.truncation};
  Workspace workspace;
  const auto send = [&](Messenger<V>& messenger) HWY_ATTR {
    test.lanes.resize(lane_count<V>);
    Edge<V> edge{};
    V least = top<V>();
    for (int lane = 0; lane < lane_count<V>; ++lane) {
      const MessageCase::Lane& own = test.lanes[lane];
      numbers(&edge.weight)[lane] = own.weight;
      numbers(&edge.cap)[lane] = own.weight * test.truncation;
      numbers(&edge.shift)[lane] = own.shift;
      numbers(&least)[lane] = *std::ranges::min_element(own.source);
      for (int k = 0; k < test.labels; ++k) numbers(messenger.source() + k)[lane] = own.source[k];
    }
    V* out = workspace.take<V>(shape.room());
    messenger.send(edge, least, out);
    for (int lane = 0; lane < lane_count<V>; ++lane) {
      for (int l = 0; l < test.labels; ++l) test.lanes[lane].out.push_back(numbers(out + l)[lane]);
    }
  };
  if (!test.expectation)
    return with_messenger<V>(shape, test.temperature, test.rough, workspace, send);
  SoftMessenger<V, Expectation<V>> messenger(shape, workspace, Expectation<V>(test.temperature));
  send(messenger);
}

void send_case(Precision precision, MessageCase& test) {
  if (precision == Precision::int16) send_in_lanes<Vector<std::int16_t>>(test);
  if (precision == Precision::float32) send_in_lanes<Vector<float>>(test);
  if (precision == Precision::float64) send_in_lanes<Vector<double>>(test);
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::grid {

HWY_EXPORT(send_case);

namespace {

constexpr Precision precisions[] = {Precision::int16, Precision::float32, Precision::float64};

double largest_error(Precision precision, const MessageCase& given) {
  MessageCase test = given;
  HWY_DYNAMIC_DISPATCH(send_case)(precision, test);
  return test.largest_error();
}

}  // namespace

TEST_CASE("messages at temperature 0 are exact") {
  for_each_instruction_set([] {
    std::mt19937 random(1);
    for (int round = 0; round < 150; ++round) {
      const MessageCase test = MessageCase::random(random, 1 + round % 41, 10'000);
      for (const Precision precision : precisions) CHECK(largest_error(precision, test) == 0);
    }
  });
}

TEST_CASE("the envelope of parabolas is exact") {
  for_each_instruction_set([] {
    std::mt19937 random(2);
    for (int round = 0; round < 2; ++round) {
      MessageCase test = MessageCase::random(random, 600, 1'000'000);
      test.penalty = Penalty::quadratic;
      test.truncation = 560 * 560;
      test.max_weight = 3;
      for (MessageCase::Lane& lane : test.lanes) lane.weight %= 4;
      CHECK(largest_error(Precision::float32, test) == 0);
      CHECK(largest_error(Precision::float64, test) == 0);
    }
  });
}

TEST_CASE("messages at any temperature are softmins, and expectations their mean edge costs") {
  for_each_instruction_set([] {
    std::mt19937 random(3);
    for (int round = 0; round < 90; ++round) {
      MessageCase test = MessageCase::random(random, 1 + round % 31, 5000);
      test.temperature = round % 3 == 0 ? 20 : round % 3 == 1 ? 100 : 400;
      INFO("round " << round);
      CHECK(largest_error(Precision::int16, test) < 0.15 * test.temperature);
      CHECK(largest_error(Precision::float32, test) < 0.02);
      CHECK(largest_error(Precision::float64, test) < 1e-9);
      test.rough = true;
      CHECK(largest_error(Precision::float32, test) < 0.15 * test.temperature);
      test.expectation = true;
      CHECK(largest_error(Precision::int16, test) < 0.1 * 5000);
      CHECK(largest_error(Precision::float32, test) < 0.2);
      CHECK(largest_error(Precision::float64, test) < 1e-8);
    }
  });
}

}  // namespace normprod::grid
#endif
