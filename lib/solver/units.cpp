#include "units.h"

namespace normprod {

bool holds_integers(const NumbersView& numbers) {
  return count_of(numbers) == 0 ||
         std::visit([]<class T>(std::span<const T>) { return std::is_integral_v<T>; }, numbers);
}

CostSample sample_costs(const NumbersView& costs, int labels) {
  return std::visit(
      [&](auto all) {
        const std::size_t nodes = all.size() / labels;
        const auto of = [&](std::size_t node) { return all.subspan(node * labels, labels); };
        const auto least = [&](std::size_t node) { return std::ranges::min(of(node)); };
        return CostSample{typical(nodes, [&](std::size_t node) { return finite_spread(of(node)); }),
                          std::ranges::min(sample_evenly(nodes, least))};
      },
      costs);
}

}  // namespace normprod
