#include "grid/widening_engine.h"

#include <cmath>

namespace normprod::grid {
namespace {

Precision wider(Precision precision) {
  return precision == Precision::int16 ? Precision::float32 : Precision::float64;
}

}  // namespace

WideningEngine::WideningEngine(const GridMrf& model, const GridOptions& options, Entropy entropy,
                               double epsilon, const Split& start)
    : setup_{model, options, measure(model), entropy}, epsilon_(epsilon) {
  scale_for(options.narrowest);
  while (!setup_.scaling.resolved && can_widen()) scale_for(wider(setup_.scaling.precision));
  engine_ = make_engine(setup_, start);
}

void WideningEngine::widen() {
  const Split split = engine_->split();
  engine_.reset();
  scale_for(wider(setup_.scaling.precision));
  engine_ = make_engine(setup_, split);
}

void WideningEngine::show(Monitor& monitor, std::optional<double> known_bound) const {
  monitor.glimpse(energy(setup_.model, engine_->labeling()),
                  known_bound ? *known_bound : engine_->lower_bound());
}

void WideningEngine::scale_for(Precision precision) {
  setup_.scaling =
      choose_scaling(setup_.model, setup_.magnitudes, precision, setup_.entropy, epsilon_);
}

double feasible_energy(const GridMrf& model, GridLabeling& labeling) {
  const double as_read = energy(model, labeling);
  if (std::isfinite(as_read)) return as_read;
  for (std::size_t pixel = 0; pixel < model.pixels(); ++pixel) {
    const auto cost = [&](int label) {
      return number_at(model.costs, pixel * model.labels + label);
    };
    int best = labeling[pixel] - model.offset(pixel);
    if (std::isfinite(cost(best))) continue;
    for (int label = 0; label < model.labels; ++label) {
      if (cost(label) < cost(best)) best = label;
    }
    labeling[pixel] = best + model.offset(pixel);
  }
  return energy(model, labeling);
}

}  // namespace normprod::grid
