#include "graph/messages/links.h"

#include <map>

namespace normprod::graph {
namespace {

Groups<int> group_links(const RegionGraph& graph, int RegionLink::*end) {
  return {graph.region_count(), [&](auto add) {
            for (int link = 0; link < graph.link_count(); ++link) {
              add(graph.links()[link].*end, link);
            }
          }};
}

}  // namespace

int stride_of(const FactorGraph& model, std::span<const int> scope, int variable) {
  int stride = 1;
  for (std::size_t k = scope.size(); k-- > 0;) {
    if (scope[k] == variable) return stride;
    stride *= model.size(scope[k]);
  }
  return 0;
}

std::vector<int> entry_map(const FactorGraph& model, std::span<const int> whole,
                           std::span<const int> part) {
  std::vector<int> map{0};
  for (std::size_t k = whole.size(); k-- > 0;) {
    const int stride = stride_of(model, part, whole[k]);
    const std::size_t inner = map.size();
    map.resize(inner * model.size(whole[k]));
    for (std::size_t entry = inner; entry < map.size(); ++entry) {
      map[entry] = map[entry - inner] + stride;
    }
  }
  return map;
}

Links::Links(const RegionGraph& graph)
    : graph_(graph),
      up_(group_links(graph, &RegionLink::child)),
      down_(group_links(graph, &RegionLink::parent)) {
  const FactorGraph& regions = graph.regions();
  std::map<std::vector<int>, int> map_of_shape;
  layouts_.reserve(graph.link_count());
  for (const RegionLink& link : graph.links()) {
    const std::span<const int> whole = regions.scope(link.parent);
    const std::span<const int> part = regions.scope(link.child);
    if (part.size() == 1) {
      layouts_.push_back(stride_of(regions, whole, part[0]));
      continue;
    }
    std::vector<int> shape;
    for (const int variable : whole) {
      shape.insert(shape.end(), {regions.size(variable), stride_of(regions, part, variable)});
    }
    const auto [known, is_new] = map_of_shape.try_emplace(shape, static_cast<int>(maps_.size()));
    if (is_new) maps_.push_back(entry_map(regions, whole, part));
    layouts_.push_back(-known->second);
  }
}

}  // namespace normprod::graph
