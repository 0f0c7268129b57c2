#include "solve/solve_options.h"

#include <normprod/core/require.h>
#include <normprod/jobs/solve.h>

namespace normprod::jobs {

Options cost_volume_options() {
  return grid_options() +
         Options{{"label-costs", takes::Input{}, "FILE",
                  "An .npy of labels x labels, in place of the smoothness: what an edge from the "
                  "row's label to the column's pays. Infinity forbids a pair."},
                 {"neighbours", takes::Choice{{"4", "6", "8"}}, "N",
                  "An image's pixels have 4 (the default) or 8, and a volume's voxels 6."},
                 {"edges", takes::Input{}, "FILE",
                  "An .npy of edges x 2 node numbers, for costs of nodes x labels."},
                 {"edge-weights", takes::Input{}, "FILE",
                  "An .npy with a factor for each edge. For an image or a volume it has a plane "
                  "for each direction: right, down, then deeper, or down-right and down-left."},
                 {"beliefs", takes::Output{}, "FILE",
                  "With an epsilon above 0: each node's probabilities, as an .npy shaped "
                  "like the costs."}};
}

Options factor_graph_options() {
  return {{"task", takes::Choice::up_to(Task::pr), "TASK",
           "For a UAI model: the best labeling (map, the default), the marginals (mar) or "
           "log10 Z (pr)."},
          {"evidence", takes::Input{}, "FILE",
           "A count, then that many pairs of a variable and its observed state."},
          {"tighten", takes::Nothing{}, "",
           "For the task map: add cycles of variables as regions while they raise the bound."},
          {"damping", takes::Number{0, 0.99}, "D",
           "The share of each old message to keep; 0 is the plain update. By default it "
           "adapts."}};
}

const Vocabulary& solve_vocabulary() {
  static const Vocabulary vocabulary{
      "solve", cost_volume_options() + factor_graph_options() + common_options()};
  return vocabulary;
}

void refuse_options(const Settings& settings, const Options& options, std::string_view models) {
  for (const Option& option : options) {
    require<UsageError>(!settings.from_user(option.name), "{} is for {}",
                        settings.spell(option.name), models);
  }
}

}  // namespace normprod::jobs
