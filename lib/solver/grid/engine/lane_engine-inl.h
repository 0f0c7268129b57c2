// The engine for one kind of lanes: owns the arrays, and runs passes over all strips.

#if defined(NORMPROD_GRID_LANE_ENGINE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_LANE_ENGINE_INL_H
#undef NORMPROD_GRID_LANE_ENGINE_INL_H
#else
#define NORMPROD_GRID_LANE_ENGINE_INL_H
#endif

#include <cassert>

#include "grid/engine/engine.h"
#include "grid/passes/bound-inl.h"
#include "grid/passes/message_pass-inl.h"
#include "grid/passes/polish-inl.h"
#include "grid/passes/readers-inl.h"
#include "grid/passes/trw_pass-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

template <class V>
class LaneEngine final : public Engine {
 public:
  LaneEngine(const EngineSetup& setup, const DualState& start)
      : setup_(setup),
        tiling_{setup.model.width, setup.model.height},
        planes_(tiling_, workers_),
        model_(setup, planes_),
        labels_(setup.model.labels) {
    state_.potentials = {tiling_, labels_};
    state_.carried = {tiling_, labels_};
    readings_.labels = {planes_, rows};
    if (setup.options.margin) readings_.margins = {planes_, rows};
    start_potentials(start);
    if (splits()) return;
    for (const Direction direction : {columns, rows}) {
      messages_[direction] =
          Buffer<Lane<V>>(tiling_.strips(direction) * messages_per_strip(direction) * side);
      for_each_strip(direction, [&](const Strip& strip, Workspace&) HWY_ATTR {
        std::fill_n(numbers(messages(strip)), messages_per_strip(direction) * side, 0);
      });
    }
  }

  std::optional<double> iterate(const Step& step) override {
    finish_turning();
    if (splits() && step.averaging != Averaging::none && state_.averages.empty()) {
      state_.averages = {tiling_, labels_};
      for_each_position([&](const Strip& strip, int y, V*, const PixelMajor<V>&)
                            HWY_ATTR { fill(state_.averages.at(strip, y), labels_, all<V>(0)); });
    }
    if (step.read_rivals && readings_.leads.empty()) {
      for (Plane<V>* plane : {&readings_.firsts, &readings_.seconds, &readings_.leads})
        *plane = {planes_, rows};
    }
    const Exact column_minima = pass(columns, step);
    const Exact row_minima = pass(rows, step);
    if (splits() && step.last) unturned_ = step.averaging;
    if (!splits() || chain_temperature(step.epsilon) >= coldest) return std::nullopt;
    return proven_bound(setup_, model_.base, column_minima + row_minima);
  }

  double lower_bound() override {
    finish_turning();
    // Without a split of their own, the two directions get half of the marginals each. A single
    // chain gets all of θ.
    const double share = splits() || tiling_.width == 1 ? 0 : tiling_.height == 1 ? 1 : 0.5;
    Exact minima = 0;
    for (const Direction direction : {columns, rows}) {
      minima += sum_over_strips(direction, [&](const Strip& strip, Workspace& workspace) HWY_ATTR {
        return chain_minima(model_, state_, share, strip, workspace);
      });
    }
    return proven_bound(setup_, model_.base, minima);
  }

  BeliefFigures read_beliefs(double epsilon) override {
    finish_turning();
    const std::size_t pixels = setup_.model.pixels();
    readings_.beliefs.resize(pixels * labels_);
    if (setup_.options.moments) {
      readings_.mean.resize(pixels);
      readings_.deviation.resize(pixels);
    }
    const double temperature = std::max(chain_temperature(epsilon), 1e-20);
    std::vector<double> residuals(std::max(tiling_.strips(columns), tiling_.strips(rows)));
    long double expected = 0;
    for (const Direction direction : {columns, rows}) {
      expected +=
          sum_over_strips(direction, [&](const Strip& strip, Workspace& workspace) HWY_ATTR {
            BeliefReader<V> reader(model_, state_, strip, temperature, readings_, workspace);
            run_pass(strip, temperature, false, workspace, &reader,
                     [&](Walker<V>& walker) HWY_ATTR { look<V>(walker, state_, reader); });
            residuals[strip.index] = std::max(residuals[strip.index], reader.residual);
            return reader.expected_energy();
          });
    }
    carries_marginals_ = true;
    return {static_cast<double>(model_.base.sum + expected / units()),
            *std::ranges::max_element(residuals)};
  }

  Buffer<float> last_beliefs(double epsilon) override {
    assert(!splits());
    Buffer<float> beliefs(setup_.model.pixels() * labels_);
    for_each_strip(rows, [&](const Strip& band, Workspace& workspace) HWY_ATTR {
      Distribution<V> belief(labels_, std::max(chain_temperature(epsilon), 1e-20), workspace);
      const PixelMajor<V> turner(labels_, workspace);
      tiling_.for_each_position(band.index, [&](const Strip& strip, int y) HWY_ATTR {
        if (y >= tiling_.height) return;
        belief.set(state_.carried.at(strip, y), all<V>(0), fraction<V>(1));
        turner.store(belief.of_label(0), beliefs.data(), tiling_.pixel(strip, y), 1, strip.chains);
      });
    });
    return beliefs;
  }

  void polish() override {
    for (const Direction direction : {columns, rows}) {
      EdgePlanes<V>& crossing_edges = crossing_edges_[direction];
      if (crossing_edges.weight.empty()) {
        crossing_edges = model_.edges[crossing(direction)].transposed();
      }
      Plane<V>& labels = readings_.labels;
      labels = labels.transposed();
      Plane<V> polished(planes_, direction);
      for (const int parity : {0, 1}) {
        workers_.for_each((tiling_.strips(direction) + 1) / 2,
                          [&](int pair, Workspace& workspace) HWY_ATTR {
                            Polisher<V>(model_, crossing_edges, labels,
                                        tiling_.strip(direction, 2 * pair), parity, workspace)
                                .run(polished);
                          });
        std::swap(labels, polished);
      }
    }
  }

  GridLabeling labeling() override { return with_offsets(readings_.labels); }

  std::vector<Rivals> closest_rivals(std::size_t count) override {
    return HWY_NAMESPACE::closest_rivals(setup_.model, readings_, count);
  }

  void anchor_rounding() override {
    finish_turning();
    model_.read_costs(setup_, workers_, readings_.labels.transposed());
  }

  void relax_beyond(int jump) override { model_.shape.exact_radius = jump; }

  void deliver(GridSolution& solution) override {
    solution.beliefs = std::move(readings_.beliefs);
    solution.mean = std::move(readings_.mean);
    solution.deviation = std::move(readings_.deviation);
    if (readings_.margins.empty()) return;
    // Under `trw` a chain's marginal is half of the pixel's.
    const auto unit = static_cast<float>((splits() ? 2 : 1) / units());
    solution.margin = in_image_order<float>(
        readings_.margins, [=](Lane<V> margin, std::size_t) { return margin * unit; });
  }

  DualState dual_state() override {
    finish_turning();
    const GridProblem& model = setup_.model;
    DualState dual{Buffer<float>(model.pixels() * labels_),
                   units(),
                   labels_,
                   {model.offsets.begin(), model.offsets.end()}};
    for_each_position([&](const Strip& strip, int y, V* shares,
                          const PixelMajor<V>& turner) HWY_ATTR {
      if (y >= tiling_.height) return;
      const V* costs = model_.half_costs.at(strip, y);
      const V* potentials = state_.potentials.at(strip, y);
      for (int l = 0; l < labels_; ++l) shares[l] = subtract(potentials[l], starting(costs[l]));
      turner.store(numbers(shares), dual.shares.data(), tiling_.pixel(strip, y), 1, strip.chains);
    });
    return dual;
  }

  std::array<Buffer<float>, 2> edge_messages() override {
    std::array<Buffer<float>, 2> arriving;
    if (setup_.entropy != Entropy::uniform) return arriving;
    for (const Direction direction : {columns, rows}) {
      arriving[direction].resize(setup_.model.pixels() * labels_);
      for_each_strip(direction, [&](const Strip& strip, Workspace& workspace) HWY_ATTR {
        const PixelMajor<V> turner(labels_, workspace);
        for (int i = 1; i < strip.length; ++i) {
          turner.store(numbers(messages(strip) + (i - 1) * model_.shape.room()),
                       arriving[direction].data(), tiling_.pixel(strip, i), tiling_.stride(strip),
                       strip.chains);
        }
      });
    }
    return arriving;
  }

 private:
  static constexpr int side = lane_count<V>;

  /// True under `trw`, where rows and columns split θ, and no message outlives its pass.
  bool splits() const { return setup_.entropy == Entropy::trw; }

  double units() const { return setup_.scaling.units; }

  double chain_temperature(double epsilon) const {
    return epsilon * units() * (splits() ? 0.5 : 1);
  }

  V starting(V half_cost) const { return splits() ? half_cost : add(half_cost, half_cost); }

  /// Does what a `Step::last` has put off.
  void finish_turning() {
    if (!unturned_) return;
    const bool with_averages = std::exchange(unturned_, std::nullopt) != Averaging::none;
    for_each_strip(rows, [&](const Strip& strip, Workspace&) HWY_ATTR {
      for (int x = 0; x < strip.length; x += side)
        turn_tile(model_, state_, strip, x, with_averages);
    });
  }

  void start_potentials(const DualState& start) {
    assert(start.shares.empty() || start.shares.size() == setup_.model.pixels() * labels_);
    const double scale = units() / start.units;
    for_each_position(
        [&](const Strip& strip, int y, V* shares, const PixelMajor<V>& turner) HWY_ATTR {
          const V* costs = model_.half_costs.at(strip, y);
          V* potentials = state_.potentials.at(strip, y);
          for (int l = 0; l < labels_; ++l) potentials[l] = starting(costs[l]);
          fill(state_.carried.at(strip, y), labels_, all<V>(0));
          if (start.shares.empty() || y >= tiling_.height) return;

          using Stage = Lane<typename PixelMajor<V>::W>;
          constexpr auto limit = static_cast<Stage>(ceiling(precision_of<V>));
          const Stage* given =
              numbers(turner.load(start.shares.data(), tiling_.pixel(strip, y), 1, strip.chains));
          for (int k = 0; k < labels_ * side; ++k) {
            const auto share = static_cast<Stage>(given[k] * scale);
            numbers(shares)[k] = static_cast<Lane<V>>(share < -limit  ? -limit
                                                      : share > limit ? limit
                                                                      : share);
          }
          for (int l = 0; l < labels_; ++l)
            potentials[l] = within_ceiling(add(potentials[l], shares[l]));
        });
  }

  Exact pass(Direction direction, Step step) {
    if (std::exchange(carries_marginals_, false)) step.momentum = 0;
    const double temperature = chain_temperature(step.epsilon);
    const bool exact = temperature < coldest;
    average_weight_ =
        step.averaging == Averaging::for_labels ? 1 + step.label_decay * average_weight_ : 0;
    return sum_over_strips(direction, [&](const Strip& strip, Workspace& workspace) HWY_ATTR {
      LabelReader<V> labels(strip, labels_, readings_);
      Observer<V>* reader = step.read_labels && direction == rows ? &labels : nullptr;
      Exact minima = 0;
      run_pass(strip, temperature, step.rough, workspace, reader, [&](Walker<V>& walker) HWY_ATTR {
        if (step.averaging == Averaging::for_labels) {
          minima = reparametrise<Averaging::for_labels>(walker, state_, step, 1 / average_weight_,
                                                        exact, reader);
        } else if (step.averaging == Averaging::for_beliefs) {
          minima = reparametrise<Averaging::for_beliefs>(walker, state_, step, step.belief_rate,
                                                         exact, reader);
        } else {
          minima = reparametrise<Averaging::none>(walker, state_, step, 0, exact, reader);
        }
      });
      return minima;
    });
  }

  /// Under `trw` calls `split_pass`; under the other entropies there is only one kind of pass.
  template <class SplitPass>
  void run_pass(const Strip& strip, double temperature, bool rough, Workspace& workspace,
                Observer<V>* observer, const SplitPass& split_pass) {
    with_messenger<V>(model_.shape, temperature, rough, workspace,
                      [&](Messenger<V>& messenger) HWY_ATTR {
                        Walker<V> walker(model_, strip, messenger, workspace);
                        if (splits()) {
                          split_pass(walker);
                        } else {
                          propagate(walker, state_, setup_.entropy, messages(strip), observer);
                        }
                      });
  }

  std::size_t messages_per_strip(Direction direction) const {
    return static_cast<std::size_t>(tiling_.chains(crossing(direction))) * model_.shape.room();
  }

  V* messages(const Strip& strip) {
    return reinterpret_cast<V*>(messages_[strip.direction].data()) +
           strip.index * messages_per_strip(strip.direction);
  }

  template <class Task>
  void for_each_strip(Direction direction, const Task& task) {
    workers_.for_each(tiling_.strips(direction), [&](int index, Workspace& workspace) HWY_ATTR {
      task(tiling_.strip(direction, index), workspace);
    });
  }

  template <class Task>
  std::invoke_result_t<Task, Strip, Workspace&> sum_over_strips(Direction direction,
                                                                const Task& task) {
    return workers_.sum(tiling_.strips(direction), [&](int index, Workspace& workspace) HWY_ATTR {
      return task(tiling_.strip(direction, index), workspace);
    });
  }

  /// Calls `task(strip of columns, y, room for one position, its turner)` all over the tiles.
  template <class Task>
  void for_each_position(const Task& task) {
    for_each_strip(rows, [&](const Strip& band, Workspace& workspace) HWY_ATTR {
      V* room = workspace.take<V>(labels_);
      const PixelMajor<V> turner(labels_, workspace);
      tiling_.for_each_position(
          band.index, [&](const Strip& strip, int y) HWY_ATTR { task(strip, y, room, turner); });
    });
  }

  GridLabeling with_offsets(const Plane<V>& labels) {
    const std::span<const std::int32_t> offsets = setup_.model.offsets;
    if (offsets.empty()) {
      return in_image_order<std::int32_t>(labels, [](Lane<V> label, std::size_t) { return label; });
    }
    return in_image_order<std::int32_t>(
        labels, [offset = offsets.data()](Lane<V> label, std::size_t pixel) {
          return static_cast<std::int32_t>(label) + offset[pixel];
        });
  }

  /// `value(number, pixel)` of each number in a plane that is laid out for the rows.
  template <class T, class Value>
  Buffer<T> in_image_order(const Plane<V>& plane, const Value& value) {
    const Plane<V> upright = plane.transposed();
    Buffer<T> image(setup_.model.pixels());
    for_each_strip(rows, [&](const Strip& band, Workspace&) HWY_ATTR {
      for (int y = band.first_chain; y < band.first_chain + band.chains; ++y) {
        const std::size_t first = static_cast<std::size_t>(y) * band.length;
        const Lane<V>* line = upright.line(y);
        T* HWY_RESTRICT out = &image[first];
        for (int x = 0, width = band.length; x < width; ++x)
          out[x] = static_cast<T>(value(line[x], first + x));
      }
    });
    return image;
  }

  const EngineSetup setup_;
  Workers workers_;
  const Tiling<V> tiling_;
  PlanePool<V> planes_;
  LaneModel<V> model_;
  const int labels_;
  State<V> state_;
  /// Reading the beliefs has overwritten the last step, so the next pass has no momentum.
  bool carries_marginals_ = false;
  double average_weight_ = 0;
  /// Set, to that step's averaging, while the tiles are still laid out for the rows.
  std::optional<Averaging> unturned_;
  /// Only without a split.
  Buffer<Lane<V>> messages_[2];
  /// For polishing: the edges that cross each direction, laid out for it.
  EdgePlanes<V> crossing_edges_[2];
  Readings<V> readings_;
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
