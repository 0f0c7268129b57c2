// Compiles the kernels once for each instruction set, and picks one at run time.

#include "pairwise/engine.h"

#include "grid/engine/engine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pairwise/engine.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "pairwise/labeler-inl.h"
#include "pairwise/lane_sweep-inl.h"
#include "pairwise/potts_sweep-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::pairwise::HWY_NAMESPACE {
namespace {

template <class T, int width>
class SweepEngine final : public Engine {
 public:
  SweepEngine(const Model& model, const Scaling& scaling, const Engine* start)
      : model_(model), rows_(model, scaling, start) {}

  SweepFigures sweep(const Sweep& sweep) override {
    if (sweep.momentum) rows_.previous.resize(rows_.messages.size());
    const SweepSums sums = sweep.backward ? run<true>(sweep) : run<false>(sweep);
    return {dual(sums, sweep.epsilon), sums.belief_change};
  }

  void decode() override {
    labels_.of_nodes.resize(model_.problem.nodes());
    labels_.on_edges.resize(model_.schedule.slots());
    label<true, true>();
  }

  void polish() override { labeled_backward_ ? label<false, false>() : label<true, false>(); }

  GridLabeling labeling() const override {
    GridLabeling labeling(labels_.of_nodes.size());
    for_each_chunk(labeling.size(), [&](std::size_t position, std::size_t end) {
      for (; position < end; ++position)
        labeling[model_.schedule.node_at[position]] = labels_.of_nodes[position];
    });
    return labeling;
  }

  void read_message(std::size_t slot, double* message) const override {
    const double unit = 1 / rows_.scaling.units;
    for (int l = 0; l < rows_.labels; ++l)
      message[l] = rows_.messages[slot * rows_.size + l] * unit;
  }

 private:
  template <bool backward>
  SweepSums run(const Sweep& sweep) {
    if (model_.is_potts() && sweep.epsilon == 0 && sweep.entropy == Entropy::trw &&
        !(backward && sweep.proves)) {
      return each_task(backward, [&](const Schedule::Task& task, Workspace& workspace) HWY_ATTR {
        return PottsSweep<T, width, backward>(rows_, sweep, workspace).run(task);
      });
    }
    const bool shared = sweep.entropy == Entropy::trw && sweep.epsilon > 0;
    const float* shares = shared ? model_.shares.data() : nullptr;
    const MessageShape shape =
        rows_.kind.shape(shared ? std::max(model_.schedule.widest_side, 1) : 1);
    return each_task(backward, [&](const Schedule::Task& task, Workspace& workspace) HWY_ATTR {
      SweepSums sums;
      rows_.kind.with_messenger(
          shape, sweep.epsilon * rows_.scaling.units, sweep.rough, workspace,
          [&](Messenger<Vector<T>>& messenger) HWY_ATTR {
            sums =
                LaneSweep<T, width, backward>(rows_, sweep, shares, messenger, workspace).run(task);
          });
      return sums;
    });
  }

  template <class Work>
  SweepSums each_task(bool backward, const Work& work) {
    const auto& phases = model_.schedule.phases;
    SweepSums sums;
    for (std::size_t k = 0; k < phases.size(); ++k) {
      const std::vector<Schedule::Task>& tasks = phases[backward ? phases.size() - 1 - k : k];
      sums = sums + workers_.sum(static_cast<int>(tasks.size()),
                                 [&](int index, Workspace& workspace)
                                     HWY_ATTR { return work(tasks[index], workspace); });
    }
    return sums;
  }

  template <bool backward, bool decodes>
  void label() {
    each_task(backward, [&](const Schedule::Task& task, Workspace& workspace) HWY_ATTR {
      label_nodes<T, width, backward, decodes>(rows_, task, labels_, workspace);
      return SweepSums();
    });
    labeled_backward_ = backward;
  }

  /// At ε = 0 only a matrix's terms are rounded, twice at most, and they lie below the cap. Above
  /// it, each step of a softmin is rounded too.
  double dual(const SweepSums& sums, double epsilon) const {
    const auto slots = static_cast<double>(model_.schedule.slots());
    const auto nodes = static_cast<double>(model_.problem.nodes());
    const double of_term =
        model_.problem.has_matrix() ? 2 * std::numeric_limits<T>::epsilon() * rows_.scaling.cap : 0;
    const double slack =
        epsilon > 0 ? (64.0 + 4 * rows_.labels) * (slots + nodes) : of_term * slots;
    const long double above =
        (static_cast<long double>(sums.whole) + sums.soft - slack) / rows_.scaling.units;
    return static_cast<double>(rows_.base.sum + above -
                               rounding_margin * (rows_.base.magnitude + std::abs(above)));
  }

  const Model& model_;
  Rows<T> rows_;
  Labels labels_;
  bool labeled_backward_ = true;
  grid::Workers workers_;
};

/// With the narrowest pieces that hold a row, or else whole vectors.
template <class T, int width = std::min(2, lane_count<Vector<T>>)>
std::unique_ptr<Engine> engine_in(const Model& model, const Scaling& scaling, const Engine* start) {
  if constexpr (width < lane_count<Vector<T>>) {
    if (model.problem.labels > width) return engine_in<T, 2 * width>(model, scaling, start);
  }
  return std::make_unique<SweepEngine<T, width>>(model, scaling, start);
}

}  // namespace

std::unique_ptr<Engine> new_engine(const Model& model, const Scaling& scaling,
                                   const Engine* start) {
  return scaling.precision == Precision::float32 ? engine_in<float>(model, scaling, start)
                                                 : engine_in<double>(model, scaling, start);
}

}  // namespace normprod::pairwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::pairwise {

HWY_EXPORT(new_engine);

std::unique_ptr<Engine> make_engine(const Model& model, const Scaling& scaling,
                                    const Engine* start) {
  return HWY_DYNAMIC_DISPATCH(new_engine)(model, scaling, start);
}

int row_size(int labels, Precision precision) {
  const auto narrowest =
      static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(labels, 2))));
  const int width = std::min(narrowest, grid::tile_side(precision));
  return (labels + width - 1) / width * width;
}

}  // namespace normprod::pairwise
#endif
