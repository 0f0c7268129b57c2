// Compiles the kernels once for each instruction set, and picks one at run time.

#include "grid/engine/engine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "grid/engine/engine.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "grid/engine/lane_engine-inl.h"
#include "grid/passes/window_bound-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

std::unique_ptr<Engine> new_engine(const EngineSetup& setup, const DualState& start) {
  switch (setup.scaling.precision) {
    case Precision::int16:
      return std::make_unique<LaneEngine<Vector<std::int16_t>>>(setup, start);
    case Precision::float32:
      return std::make_unique<LaneEngine<Vector<float>>>(setup, start);
    case Precision::float64:
      break;
  }
  return std::make_unique<LaneEngine<Vector<double>>>(setup, start);
}

double bound_from_windows(const EngineSetup& setup, const DualState& dual,
                          std::span<const double> tilts) {
  return setup.scaling.precision == Precision::float64
             ? window_bound<Vector<double>>(setup, dual, tilts)
             : window_bound<Vector<float>>(setup, dual, tilts);
}

int lanes_of(Precision precision) {
  return precision == Precision::int16     ? lane_count<Vector<std::int16_t>>
         : precision == Precision::float32 ? lane_count<Vector<float>>
                                           : lane_count<Vector<double>>;
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::grid {

HWY_EXPORT(new_engine);
HWY_EXPORT(bound_from_windows);
HWY_EXPORT(lanes_of);
HWY_EXPORT(target_name);

std::unique_ptr<Engine> make_engine(const EngineSetup& setup, const DualState& start) {
  return HWY_DYNAMIC_DISPATCH(new_engine)(setup, start);
}

double window_bound(const EngineSetup& setup, const DualState& dual,
                    std::span<const double> tilts) {
  return HWY_DYNAMIC_DISPATCH(bound_from_windows)(setup, dual, tilts);
}

int tile_side(Precision precision) { return HWY_DYNAMIC_DISPATCH(lanes_of)(precision); }

std::string_view instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace normprod::grid
#endif
