#include "moves/min_cut.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <deque>
#include <limits>
#include <thread>
#include <vector>

namespace normprod::search {
namespace {

/// So many nodes stay in a core's cache.
constexpr int leaf_nodes = 1024;

class Interruption {
 public:
  explicit Interruption(const Progress& progress) : progress_(progress) {}

  bool poll() {
    if (std::this_thread::get_id() == caller_ && progress_.stopped()) stopped_ = true;
    return stopped_;
  }
  bool stopped() const { return stopped_; }

 private:
  const Progress& progress_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<bool> stopped_ = false;
};

/// The flow within a range of the nodes. Arcs that leave it are ignored.
template <class Node>
class Flow {
 public:
  Flow(std::span<Node> nodes, int first, int end, int time)
      : nodes_(nodes.data()), first_(first), count_(end - first), time_(time) {}

  void activate(int node) {
    if (nodes_[node].active) return;
    nodes_[node].active = true;
    active_.push_back(node);
  }

  /// Returns the latest stamp.
  int maximise(Interruption& interruption) {
    constexpr int paths_between_polls = 1024;
    while (!active_.empty()) {
      const int node = active_.front();
      const int arc = nodes_[node].parent == unclaimed ? -1 : grow_from(node);
      if (arc < 0) {
        nodes_[node].active = false;
        active_.pop_front();
        continue;
      }
      if (++time_ % paths_between_polls == 0 && interruption.poll()) break;
      augment(node, arc);
      while (!orphans_.empty()) {
        const int orphan = orphans_.front();
        orphans_.pop_front();
        adopt(orphan);
      }
    }
    return time_;
  }

 private:
  bool holds(int node) const { return static_cast<unsigned>(node - first_) < count_; }

  /// The residual capacity along which a tree can grow from `node`, over `arc`.
  std::int64_t& outward(Node& node, int arc, bool sink_tree) {
    return sink_tree ? nodes_[node.neighbour(arc)].residual(node.reverse(arc)) : node.residual(arc);
  }

  /// Claims the free neighbours. Returns an arc into the other tree, or −1.
  int grow_from(int index) {
    Node& node = nodes_[index];
    for (int arc = 0; arc < node.degree; ++arc) {
      if (!holds(node.neighbour(arc)) || outward(node, arc, node.in_sink_tree) == 0) continue;
      Node& other = nodes_[node.neighbour(arc)];
      if (other.parent == unclaimed) {
        other.in_sink_tree = node.in_sink_tree;
        activate(node.neighbour(arc));
      } else if (other.in_sink_tree != node.in_sink_tree) {
        return arc;
      } else if (other.stamp > node.stamp || other.depth <= node.depth) {
        continue;
      }
      other.parent = node.reverse(arc);
      other.stamp = node.stamp;
      other.depth = node.depth + 1;
    }
    return -1;
  }

  void augment(int index, int bridge) {
    Node& node = nodes_[index];
    const bool sink_tree = node.in_sink_tree;
    const int other = node.neighbour(bridge);
    const std::int64_t flow =
        std::min({outward(node, bridge, sink_tree), bottleneck(index), bottleneck(other)});
    assert(flow > 0);
    outward(node, bridge, sink_tree) -= flow;
    outward(node, bridge, !sink_tree) += flow;
    push_to_root(index, flow);
    push_to_root(other, flow);
  }

  std::int64_t bottleneck(int index) {
    const bool sink_tree = nodes_[index].in_sink_tree;
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    Node* node = &nodes_[index];
    for (; node->parent != terminal; node = &nodes_[node->neighbour(node->parent)]) {
      least = std::min(least, outward(*node, node->parent, !sink_tree));
    }
    return std::min(least, std::abs(node->excess));
  }

  void push_to_root(int index, std::int64_t flow) {
    const bool sink_tree = nodes_[index].in_sink_tree;
    const auto orphan = [this](int node) {
      nodes_[node].parent = orphaned;
      orphans_.push_front(node);
    };
    while (nodes_[index].parent != terminal) {
      Node& node = nodes_[index];
      const int arc = node.parent;
      outward(node, arc, sink_tree) += flow;
      if ((outward(node, arc, !sink_tree) -= flow) == 0) orphan(index);
      index = node.neighbour(arc);
    }
    if ((nodes_[index].excess += sink_tree ? flow : -flow) == 0) orphan(index);
  }

  /// How far a node lies from its terminal, or 0 if an orphan cuts it off. Stamps the way.
  int rooted_depth(int start) {
    int depth = 0;
    for (Node* node = &nodes_[start];; node = &nodes_[node->neighbour(node->parent)], ++depth) {
      if (node->stamp != time_ && node->parent == terminal) {
        node->stamp = time_;
        node->depth = 1;
      }
      if (node->stamp == time_) {
        depth += node->depth;
        break;
      }
      if (node->parent == orphaned) return 0;
    }
    int left = depth;
    for (Node* node = &nodes_[start]; node->stamp != time_;
         node = &nodes_[node->neighbour(node->parent)]) {
      node->stamp = time_;
      node->depth = left--;
    }
    return depth;
  }

  /// Finds the orphan a new parent in its tree, or else frees it and orphans its children.
  void adopt(int index) {
    Node& node = nodes_[index];
    const auto kin = [&](int arc) {
      const int other = node.neighbour(arc);
      return holds(other) && nodes_[other].parent != unclaimed &&
             nodes_[other].in_sink_tree == node.in_sink_tree;
    };
    int best_arc = -1;
    int best_depth = std::numeric_limits<int>::max();
    for (int arc = 0; arc < node.degree; ++arc) {
      if (!kin(arc) || outward(node, arc, !node.in_sink_tree) == 0) continue;
      if (const int depth = rooted_depth(node.neighbour(arc)); depth > 0 && depth < best_depth) {
        best_arc = arc;
        best_depth = depth;
      }
    }
    if (best_arc >= 0) {
      node.parent = best_arc;
      node.stamp = time_;
      node.depth = best_depth + 1;
      return;
    }
    node.parent = unclaimed;
    for (int arc = 0; arc < node.degree; ++arc) {
      if (!kin(arc)) continue;
      const int other = node.neighbour(arc);
      if (outward(node, arc, !node.in_sink_tree) > 0) activate(other);
      if (nodes_[other].parent != node.reverse(arc)) continue;
      nodes_[other].parent = orphaned;
      orphans_.push_back(other);
    }
  }

  Node* nodes_;
  int first_;
  unsigned count_;
  int time_;
  std::deque<int> active_;
  std::deque<int> orphans_;
};

/// Returns the latest stamp.
template <class Node>
int maximise_flow(std::span<Node> nodes, int first, int end, Interruption& interruption) {
  if (end - first <= leaf_nodes) {
    Flow<Node> flow(nodes, first, end, 0);
    for (int index = first; index < end; ++index) {
      Node& node = nodes[index];
      node.stamp = 0;
      node.depth = 1;
      node.parent = node.excess == 0 ? unclaimed : terminal;
      node.in_sink_tree = node.excess < 0;
      node.active = false;
      if (node.excess != 0) flow.activate(index);
    }
    return flow.maximise(interruption);
  }
  const int middle = first + (end - first) / 2;
  std::array<int, 2> times{};
  tbb::parallel_invoke([&] { times[0] = maximise_flow(nodes, first, middle, interruption); },
                       [&] { times[1] = maximise_flow(nodes, middle, end, interruption); });
  if (interruption.poll()) return 0;
  Flow<Node> flow(nodes, first, end, std::max(times[0], times[1]));
  for (int index = first; index < middle; ++index) {
    for (int arc = 0; arc < nodes[index].degree; ++arc) {
      const int other = nodes[index].neighbour(arc);
      if (other < middle || other >= end) continue;
      flow.activate(index);
      flow.activate(other);
    }
  }
  return flow.maximise(interruption);
}

}  // namespace

template <class Node>
bool cut_minimally(std::span<Node> nodes, const Progress& progress) {
  Interruption interruption(progress);
  maximise_flow(nodes, 0, static_cast<int>(nodes.size()), interruption);
  return !interruption.stopped();
}

template bool cut_minimally(std::span<GridNode> nodes, const Progress& progress);
template bool cut_minimally(std::span<SparseNode> nodes, const Progress& progress);

}  // namespace normprod::search
