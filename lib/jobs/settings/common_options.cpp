#include <normprod/jobs/option.h>
#include <normprod/solver/grid_solver.h>

namespace normprod::jobs {

Options common_options() {
  return {
      {"truth", takes::Input{}, "FILE", "The right answer, to measure the error against."},
      {"epsilon", takes::Number{}, "E",
       "The temperature, in units of energy. 0 seeks the best labeling; above 0, beliefs."},
      {"entropy", takes::Choice::up_to(Entropy::convex_bethe), "NAME",
       "The approximate entropy: trw (the default on grids), bethe, uniform, or for UAI models "
       "convex-bethe."},
      {"gap", takes::Number{}, "G",
       "Stop once (energy - lower bound) / |energy| is at most G, or for beliefs the gap of their "
       "free energy. With 0, go on while anything improves. Lifts the default iteration limit."},
      {"residual", takes::Number{}, "R",
       "When seeking beliefs, stop once no two marginals differ by more than R. Lifts the default "
       "iteration limit."},
      {"max-iterations", takes::Integer{1}, "N", "Stop there, and write the best result so far."},
      {"time-limit", takes::Number{}, "SECONDS",
       "Stop the solver then, and write the best result so far."},
      {"threads", takes::Integer{1, 4096}, "N",
       "Default: every core. The result is the same for any N."},
      {"max-memory", takes::ByteSize{}, "SIZE",
       "Such as 500M or 8G. An image job splits itself to fit, by default in 2G; solve refuses a "
       "model that needs more than this, or than the machine has."},
      {"preset", takes::Choice{{"fast", "accurate", "plain"}}, "NAME",
       "Ready-made settings: fast, accurate, or plain for the textbook model."},
  };
}

Options grid_options() {
  return {
      {"smoothness", takes::Choice::up_to(Penalty::quadratic), "KIND",
       "What neighbours a distance d apart pay: potts (d > 0), linear (d) or quadratic (d^2)."},
      {"weight", takes::Number{}, "W", "The strength of the smoothness term."},
      {"truncation", takes::Number{0, std::numeric_limits<double>::infinity()}, "T",
       "The most that d or d^2 counts for; inf for no limit."},
      {"update", takes::Choice::up_to(Update::plain), "KIND",
       "The solver's step: round-trip takes the fewest iterations, one-way has quicker ones, and "
       "plain has no momentum."},
  };
}

}  // namespace normprod::jobs
