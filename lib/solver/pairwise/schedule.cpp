#include "pairwise/schedule.h"

#include <normprod/core/chunks.h>

#include <algorithm>
#include <bitset>
#include <numeric>
#include <utility>

#include "pairwise/tuning.h"
#include "units.h"

namespace normprod::pairwise {
namespace {

constexpr ScheduleTuning tuned;

double work_of(const PairwiseProblem& model) {
  return static_cast<double>(model.nodes() + model.edges()) * model.labels;
}

/// The nodes in a line on which neighbours lie near each other. That makes for long chains, and for
/// few edges between blocks.
class Line {
 public:
  Line(const PairwiseProblem& model, const Adjacency& adjacency) : span_(mean_span(model)) {
    // A lattice's own order is good, unless a thin one would be cut into blocks along its length.
    if (std::holds_alternative<Lattice>(model.graph) && work_of(model) < tuned.least_shared_work)
      return;
    if (span_ <= std::max(tuned.local_share * adjacency.nodes(), 1.0)) return;
    search_breadth_first(adjacency);
    span_ = mean_span(model);
  }

  bool is_given_order() const { return nodes_.empty(); }
  /// How far apart an edge's nodes lie, on average.
  double span() const { return span_; }
  int node(int rank) const { return nodes_.empty() ? rank : nodes_[rank]; }
  int rank(int node) const { return ranks_.empty() ? node : ranks_[node]; }

 private:
  double mean_span(const PairwiseProblem& model) const {
    const std::vector<double> spans = sample_evenly(
        model.edges(),
        [&](std::size_t edge) {
          int span = 0;
          model.for_each_edge(edge, edge + 1, [&](std::size_t, int from, int to) {
            span = std::abs(rank(from) - rank(to));
          });
          return span;
        },
        1009);
    return spans.empty() ? 0
                         : std::accumulate(spans.begin(), spans.end(), 0.0) /
                               static_cast<double>(spans.size());
  }

  void search_breadth_first(const Adjacency& adjacency) {
    constexpr int unseen = -1;
    ranks_.assign(adjacency.nodes(), unseen);
    nodes_.reserve(adjacency.nodes());
    const auto reach = [&](int node) {
      if (ranks_[node] != unseen) return;
      ranks_[node] = static_cast<int>(nodes_.size());
      nodes_.push_back(node);
    };
    for (int root = 0, next = 0; root < adjacency.nodes(); ++root) {
      for (reach(root); next < std::ssize(nodes_); ++next)
        adjacency.for_each_link(nodes_[next], [&](const Link& link) { reach(link.other); });
    }
  }

  Buffer<std::int32_t> nodes_;
  Buffer<std::int32_t> ranks_;
  double span_;
};

/// One, or enough for an even number in each of two phases.
int block_count(const PairwiseProblem& model, double span) {
  const double work = work_of(model);
  if (work < tuned.least_shared_work) return 1;
  const double wanted = std::min(
      {work / tuned.block_work, static_cast<double>(model.nodes()) / (tuned.block_spans * span + 1),
       1.0 * tuned.most_blocks});
  return std::max(static_cast<int>(wanted) / 4, 1) * 4;
}

/// The front that crosses a block is about as wide as an edge spans.
int strand_count(int block_size, double span) {
  const double wanted =
      std::min(2 * tuned.front / (span + 1), block_size / (tuned.block_spans * span + 1));
  return std::max(static_cast<int>(wanted), 1);
}

/// A block is a stretch of the line, and takes the same stretch of the positions.
class Scheduler {
 public:
  Scheduler(const PairwiseProblem& model, const Adjacency& adjacency, bool in_strands,
            Schedule& schedule)
      : model_(model),
        adjacency_(adjacency),
        schedule_(schedule),
        line_(model, adjacency),
        phase_(model.nodes()),
        level_(model.nodes()) {
    const int count = block_count(model, line_.span());
    const int strands =
        in_strands && count > 1 ? strand_count(adjacency.nodes() / count, line_.span()) : 1;
    strand_size_ = (adjacency.nodes() - 1) / (count * strands) + 1;
    const int block_size = strands * strand_size_;
    for (int first = 0; first < adjacency.nodes(); first += block_size)
      blocks_.push_back({first, std::min(first + block_size, adjacency.nodes())});
  }

  void run() {
    choose_phases();
    schedule_.node_at.resize(model_.nodes());
    for_each_block([&](Block& block) { sort_by_level(block); });
    std::uint32_t ahead = 0;
    std::uint32_t behind = 0;
    for (Block& block : blocks_) {
      ahead += std::exchange(block.ahead, ahead);
      behind += std::exchange(block.behind, behind);
    }
    schedule_.first_ahead.resize(model_.nodes() + 1);
    schedule_.first_behind.resize(model_.nodes() + 1);
    schedule_.first_ahead.back() = schedule_.first_behind.back() = ahead;
    schedule_.slot_of.resize(model_.edges());
    schedule_.behind.resize(ahead);
    for_each_block([&](Block& block) { number_slots(block); });
    for_each_block([&](Block& block) {
      for (const Seam seam : block.seams) schedule_.behind[seam.place] = slot_of(seam.edge);
      form_batches(block);
    });
    for (Block& block : blocks_) hand_over(block);
  }

 private:
  /// An edge from another block, and its place in `behind`.
  struct Seam {
    std::uint32_t edge;
    std::uint32_t place;
  };
  struct Block {
    int first;
    int end;
    /// How many edges lie ahead of its nodes and behind them; later, how many come before those.
    std::uint32_t ahead = 0;
    std::uint32_t behind = 0;
    /// For each phase, the positions of each level.
    std::vector<Schedule::Task> tasks;
    std::vector<Seam> seams;
    int widest_side = 0;
    int widest_batch = 0;
  };

  template <class Work>
  void for_each_block(const Work& work) {
    tbb::parallel_for(
        std::size_t{0}, blocks_.size(), [&](std::size_t index) { work(blocks_[index]); },
        tbb::simple_partitioner());
  }

  /// Even and odd strands take turns. A node with a neighbour of its own kind in an earlier block
  /// waits for the first turn that none of those has.
  void choose_phases() {
    for (int first = 0; first < adjacency_.nodes(); first += strand_size_)
      std::fill_n(&phase_[first], std::min(strand_size_, adjacency_.nodes() - first),
                  first / strand_size_ % 2);
    const auto* lattice = std::get_if<Lattice>(&model_.graph);
    if (lattice != nullptr && line_.is_given_order() &&
        lattice->stride(lattice->directions() - 1) + 2 <= strand_size_)
      return;
    for (const Block& block : blocks_) {
      for (int rank = block.first; rank < block.end; ++rank) {
        std::bitset<2 * tuned.most_blocks> taken;
        adjacency_.for_each_link(line_.node(rank), [&](const Link& link) {
          if (const int other = line_.rank(link.other); other < block.first)
            taken[phase_[other]] = true;
        });
        while (taken[phase_[rank]]) phase_[rank] += 2;
      }
    }
  }

  /// Calls `visit(link, other's rank, whether that comes later, whether it is in the block)`.
  template <class Visit>
  void for_each_link(const Block& block, int rank, const Visit& visit) const {
    const std::uint8_t* const phases = phase_.data();
    const int phase = phases[rank];
    const int first = block.first;
    const auto size = static_cast<unsigned>(block.end - first);
    adjacency_.for_each_link(line_.node(rank), [&](const Link& link) {
      const int other = line_.rank(link.other);
      const bool later = phases[other] == phase ? other > rank : phases[other] > phase;
      visit(link, other, later, static_cast<unsigned>(other - first) < size);
    });
  }

  /// A node's level is the length of the longest chain that leads to it within its block and phase.
  void sort_by_level(Block& block) {
    std::vector<std::vector<int>> counts;
    std::uint32_t ahead = 0;
    std::uint32_t behind = 0;
    for (int rank = block.first; rank < block.end; ++rank) {
      const std::size_t phase = phase_[rank];
      int level = 0;
      for_each_link(block, rank, [&](const Link&, int other, bool later, bool) {
        ahead += later ? 1 : 0;
        behind += later ? 0 : 1;
        if (!later && phase_[other] == phase) level = std::max(level, level_[other] + 1);
      });
      level_[rank] = level;
      if (counts.size() <= phase) counts.resize(phase + 1);
      if (std::ssize(counts[phase]) == level) counts[phase].push_back(0);
      ++counts[phase][level];
    }
    block.ahead = ahead;
    block.behind = behind;

    int position = block.first;
    for (const std::vector<int>& levels : counts) {
      Schedule::Task& task = block.tasks.emplace_back();
      for (const int count : levels) {
        task.push_back({position, position});
        position += count;
      }
    }
    for (int rank = block.first; rank < block.end; ++rank)
      schedule_.node_at[block.tasks[phase_[rank]][level_[rank]].end++] = line_.node(rank);
  }

  std::uint32_t slot_of(std::uint32_t edge) const {
    return schedule_.slot_of[edge] & ~Schedule::reversed;
  }

  void number_slots(Block& block) {
    std::uint32_t ahead = block.ahead;
    std::uint32_t behind = block.behind;
    for (int position = block.first; position < block.end; ++position) {
      schedule_.first_ahead[position] = ahead;
      schedule_.first_behind[position] = behind;
      for_each_link(block, line_.rank(schedule_.node_at[position]),
                    [&](const Link& link, int, bool later, bool inside) {
                      if (later) {
                        schedule_.slot_of[link.edge] =
                            ahead++ | (link.arrives ? Schedule::reversed : 0);
                      } else if (inside) {
                        schedule_.behind[behind++] = slot_of(link.edge);
                      } else {
                        block.seams.push_back({link.edge, behind++});
                      }
                    });
    }
  }

  /// Cuts the levels into pieces whose messages stay in the cache.
  void form_batches(Block& block) const {
    const auto edges = [&](int first, int end) {
      return static_cast<int>(
          std::max(schedule_.first_ahead[end] - schedule_.first_ahead[first],
                   schedule_.first_behind[end] - schedule_.first_behind[first]));
    };
    const int most = std::max(tuned.batch_entries / model_.labels, tuned.least_batch);
    for (Schedule::Task& task : block.tasks) {
      for (const Schedule::Batch level : std::exchange(task, {})) {
        for (int first = level.first, end = first; first < level.end; first = end) {
          do {
            block.widest_side = std::max(block.widest_side, edges(end, end + 1));
          } while (++end < level.end && std::max(edges(first, end + 1), end + 1 - first) <= most);
          task.push_back({first, end});
          block.widest_batch = std::max({block.widest_batch, edges(first, end), end - first});
        }
      }
    }
  }

  void hand_over(Block& block) {
    schedule_.widest_side = std::max(schedule_.widest_side, block.widest_side);
    schedule_.widest_batch = std::max(schedule_.widest_batch, block.widest_batch);
    schedule_.phases.resize(std::max(schedule_.phases.size(), block.tasks.size()));
    for (std::size_t phase = 0; phase < block.tasks.size(); ++phase) {
      if (!block.tasks[phase].empty())
        schedule_.phases[phase].push_back(std::move(block.tasks[phase]));
    }
  }

  const PairwiseProblem& model_;
  const Adjacency& adjacency_;
  Schedule& schedule_;
  const Line line_;
  int strand_size_;
  std::vector<Block> blocks_;
  /// By rank.
  Buffer<std::uint8_t> phase_;
  Buffer<std::int32_t> level_;
};

}  // namespace

Schedule::Schedule(const PairwiseProblem& model, const Adjacency& adjacency, bool in_strands) {
  Scheduler(model, adjacency, in_strands, *this).run();
}

Buffer<float> Schedule::chain_shares() const {
  Buffer<float> shares(slots());
  // Rounded down, so that no sum exceeds 1.
  const auto one_of = [](std::uint32_t count) {
    const auto share = static_cast<float>(1.0 / count);
    return static_cast<double>(share) * count > 1 ? std::nextafter(share, 0.0F) : share;
  };
  for_each_chunk(node_at.size(), [&](std::size_t position, std::size_t end) {
    for (; position < end; ++position) {
      for (std::uint32_t k = first_ahead[position]; k < first_ahead[position + 1]; ++k)
        shares[k] = one_of(first_ahead[position + 1] - first_ahead[position]);
    }
  });
  for_each_chunk(node_at.size(), [&](std::size_t position, std::size_t end) {
    for (; position < end; ++position) {
      for (std::uint32_t k = first_behind[position]; k < first_behind[position + 1]; ++k) {
        shares[behind[k]] = std::min(shares[behind[k]],
                                     one_of(first_behind[position + 1] - first_behind[position]));
      }
    }
  });
  return shares;
}

}  // namespace normprod::pairwise
